import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { badInput, codeOf, messageOf, tryLook } from '../../core/errors.ts';
import { KiB } from '../../core/units.ts';
import { readBounded } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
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
    // A stray byte of another encoding, as in a comment, has always loaded. UTF-16 shows by its NULs.
    const text = readBounded(path, MAX_FILE_BYTES).toString();
    if (text.includes('\0')) throw new Error('it is not UTF-8 text; save it as UTF-8');
    return text;
  } catch (error) {
    throw badInput(`${path}: cannot read the rules: ${messageOf(error)}`);
  }
}

export const readLayer = (folder: string): Layer =>
  Object.fromEntries(listFolder(folder).map((name) => [join(folder, name), readRuleFile(join(folder, name))]));

export const shippedLayer = (): Layer => readLayer(installedPath('health.d'));

/** The shipped rules and bars, with those of these folders laid over them. Bad input names its file and line. */
export const loadRuleSet = (...folders: string[]): RuleSet => parseLayers([shippedLayer(), ...folders.map(readLayer)]);

export const loadOverShipped = (...folders: string[]): Rule[] => loadRuleSet(...folders).rules;

/** The user's rules, or while a file is broken their last good copy, or else the shipped ones alone. It writes nothing. */
export const ruleSetInForce = (home: Home): RuleSet =>
  tryLook(() => loadRuleSet(home.rules)) ?? tryLook(() => loadRuleSet(home.lastGoodRules)) ?? loadRuleSet();
