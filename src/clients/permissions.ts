import { join } from 'node:path';
import { tryLook } from '../core/errors.ts';
import { tryParseJson, tryReadText } from '../store/files.ts';

/** The kill that takes no consent and carries no other command, so that a rule may allow whatever follows these words. */
export const END_COMMAND = 'mac-pressure end';

/** An entry of a list in the client's settings file. */
export interface ListedRule {
  list: string[];
  rule: string;
}

/** What a hook can find out cheaply about how its session was started. */
export interface SessionStart {
  /** The payload's permission mode, where it has one. */
  mode: string | undefined;
  /** The client's arguments. They can hold secrets: compare them, and never keep or print them. */
  words(): string[];
  /** The client's own. */
  folder: string;
  /** The hook's. */
  env: NodeJS.ProcessEnv;
}

/** `asked`: a command that no rule allows is put to the person, if there is one. `listed`: it is denied. */
export type CommandAccess = 'any' | 'asked' | 'listed';

/** How a client decides which commands its agent may run. */
export interface ClientPermissions {
  /** Each matches one argument: that which names the tools it may use, and that which switches such checks off. */
  flags: { allowList: RegExp | undefined; bypass: RegExp };
  accessOf(start: SessionStart): CommandAccess;
  /** Whether its commands run where they cannot signal other processes. */
  isSandboxed(start: SessionStart): boolean;
  /** The rules of `install --allow-fixes`, which allow `END_COMMAND` and let it out of the sandbox. */
  listedRules: ListedRule[];
  /** The same, for a client that reads rules from a folder. `path` is below the client's, and `#` starts a comment. */
  ruleFile: { path: string; text: string } | undefined;
}

/** Where the rule stands in its list, or -1. */
export function placeOfRule(settings: unknown, { list, rule }: ListedRule): number {
  const rules = tryLook(() => list.reduce((value, key) => (value as Record<string, unknown>)[key], settings));
  return Array.isArray(rules) ? rules.lastIndexOf(rule) : -1;
}

/** Whether every rule for `END_COMMAND` is in force. Goes by the client's files, since the person may take one out. */
export function hasFixRules(
  { ruleFile, listedRules }: ClientPermissions,
  folder: string,
  settingsFile: string,
): boolean {
  if (ruleFile) return tryReadText(join(folder, ruleFile.path))?.includes(ruleFile.text) ?? false;
  const settings = tryParseJson(tryReadText(join(folder, settingsFile)));
  return listedRules.every((rule) => placeOfRule(settings, rule) >= 0);
}
