import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { badInput, codeOf, messageOf } from '../../core/errors.ts';
import { KiB } from '../../core/units.ts';
import { readBounded } from '../../store/files.ts';
import { installedPath } from '../../store/installation.ts';
import { checkVariables } from './check-variables.ts';
import { parseRuleFile } from './parse-file.ts';
import type { Rule } from './rule.ts';

export const MAX_FILE_BYTES = 256 * KiB;
export const MAX_RULES = 500;

/** Hidden files are left out: editors and macOS keep their own there. */
export const isRuleFile = (name: string): boolean => /^[^.].*\.conf$/i.test(name);

function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder).filter(isRuleFile).sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw badInput(`${folder}: cannot list the rules: ${messageOf(error)}`);
  }
}

function readRuleFile(path: string): string {
  try {
    const bytes = readBounded(path, MAX_FILE_BYTES);
    if (bytes === 'not-a-file') throw new Error('it is not a plain file');
    if (bytes === 'too-large') throw new Error(`it is over ${MAX_FILE_BYTES / KiB} KiB; split it`);
    const text = bytes.toString();
    if (text.includes('\0')) throw new Error('it is not UTF-8 text; save it as UTF-8');
    return text;
  } catch (error) {
    throw badInput(`${path}: cannot read the rules: ${messageOf(error)}`);
  }
}

/** Takes each file's text by its path. Throws bad input that names the file, the line and the cause. */
export function parseRules(files: Record<string, string>): Rule[] {
  const rules = Object.entries(files).flatMap(([path, text]) => parseRuleFile(text, path));
  const surplus = rules[MAX_RULES];
  if (surplus) throw badInput(`${surplus.places.name}: there are over ${MAX_RULES} rules`);
  checkVariables(rules);
  return rules;
}

/** A later folder's file replaces an earlier one's of the same name. A missing folder is empty. */
export function loadRules(folders: string[]): Rule[] {
  const paths = new Map<string, string>();
  for (const folder of folders) {
    for (const name of listFolder(folder)) paths.set(name.toLowerCase(), join(folder, name));
  }
  return parseRules(Object.fromEntries([...paths.values()].map((path) => [path, readRuleFile(path)])));
}

/** The shipped rules, with those of these folders laid over them. */
export const loadOverShipped = (...folders: string[]): Rule[] => loadRules([installedPath('health.d'), ...folders]);
