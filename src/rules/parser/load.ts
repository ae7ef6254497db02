import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { badInput, codeOf, messageOf } from '../../core/errors.ts';
import { KiB } from '../../core/units.ts';
import { readBounded } from '../../store/files.ts';
import { installedPath } from '../../store/installation.ts';
import { type Layer, parseLayers, type RuleSet } from './layers.ts';
import type { Rule } from './rule.ts';

export const MAX_FILE_BYTES = 256 * KiB;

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

export const readLayer = (folder: string): Layer =>
  Object.fromEntries(listFolder(folder).map((name) => [join(folder, name), readRuleFile(join(folder, name))]));

export const shippedLayer = (): Layer => readLayer(installedPath('health.d'));

/** Throws bad input that names the file, the line and the cause. */
export const parseRules = (files: Layer): Rule[] => parseLayers([files]).rules;

/** Each folder is laid over those before it. A missing folder is empty. */
export const loadRules = (folders: string[]): Rule[] => parseLayers(folders.map(readLayer)).rules;

/** The shipped rules and bars, with those of these folders laid over them. */
export const loadRuleSet = (...folders: string[]): RuleSet => parseLayers([shippedLayer(), ...folders.map(readLayer)]);

export const loadOverShipped = (...folders: string[]): Rule[] => loadRuleSet(...folders).rules;
