// The rules of `install --allow-fixes`: entries in a client's settings, or a file of ours in its folder of rules.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import * as z from 'zod/mini';
import { CLIENT_IDS, CLIENTS, type ClientId } from '../../clients/index.ts';
import { END_COMMAND, hasFixRules, type ListedRule, placeOfRule } from '../../clients/permissions.ts';
import { tryReadText } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import type { Change } from '../plan.ts';
import { receiptOf } from '../receipts.ts';
import { assertWritable, notOurs, readUserText, removeIfEmpty, replaceUserText } from '../user-files.ts';
import type { SettingsDraft } from './draft.ts';

const HEADING = '# Written by `mac-pressure install --allow-fixes`, and removed by `mac-pressure uninstall`.\n';

/** For each rule file, the folders that we made for it, the innermost first. */
const receipt = receiptOf('rules', z.record(z.string(), z.array(z.string())));

const placeOf = (draft: SettingsDraft, rule: ListedRule): number => placeOfRule(draft.get([]), rule);

const describe = ({ list, rule }: ListedRule): string => `${list.join('.')}: ${rule}`;

/** Returns a line for each rule that it added. One that the user has written already stays theirs. */
export function addListedRules(draft: SettingsDraft, client: ClientId): string[] {
  const missing = CLIENTS[client].permissions.listedRules.filter((rule) => placeOf(draft, rule) < 0);
  for (const listed of missing) {
    draft.push(listed.list, listed.rule);
    const others = (draft.undoNotes.rules ?? []).filter((other) => describe(other) !== describe(listed));
    draft.undoNotes.rules = [...others, listed];
  }
  return missing.map((rule) => `+ ${describe(rule)}`);
}

/** Returns a line for each rule that it removed. */
export function removeListedRules(draft: SettingsDraft): string[] {
  const present = (draft.undoNotes.rules ?? []).filter((rule) => placeOf(draft, rule) >= 0);
  for (const rule of present.toReversed()) draft.remove([...rule.list, placeOf(draft, rule)]);
  return present.map((rule) => `- ${describe(rule)}`);
}

function ruleFileOf(client: ClientId): { path: string; text: string } | undefined {
  const { folder, permissions } = CLIENTS[client];
  const { ruleFile } = permissions;
  return ruleFile && { path: resolve(folder(process.env), ruleFile.path), text: HEADING + ruleFile.text };
}

const missingFolders = (folder: string): string[] =>
  existsSync(folder) ? [] : [folder, ...missingFolders(dirname(folder))];

export function planRuleFile(home: Home, client: ClientId): Change[] {
  const file = ruleFileOf(client);
  if (!file) return [];
  const { path, text } = file;
  const before = readUserText(path);
  if (before === text) return [];
  if (before !== undefined && !before.startsWith(HEADING)) throw notOurs(path);
  assertWritable(path);
  const apply = (): void => {
    const written = receipt.read(home);
    receipt.write(home, { ...written, [path]: written?.[path] ?? missingFolders(dirname(path)) });
    replaceUserText(path, before, text);
  };
  return [{ summary: `allow ${END_COMMAND} in ${path}`, details: text.trimEnd().split('\n'), apply }];
}

export function planRuleFileRemoval(home: Home): Change[] {
  const written = receipt.read(home) ?? {};
  const known = new Set([...CLIENT_IDS.flatMap((client) => ruleFileOf(client)?.path ?? []), ...Object.keys(written)]);
  const files = [...known].map((path) => ({ path, text: tryReadText(path) }));
  const ours = files.filter(({ text }) => text?.startsWith(HEADING));
  for (const { path } of ours) assertWritable(path);
  if (ours.length === 0 && Object.keys(written).length === 0) return [];
  const apply = (): void => {
    for (const { path, text } of ours) replaceUserText(path, text, undefined);
    for (const folder of Object.values(written).flat()) removeIfEmpty(folder);
    receipt.remove(home);
  };
  return [{ summary: `remove our rules for ${END_COMMAND}`, details: ours.map(({ path }) => `- ${path}`), apply }];
}

/** `partly`: a rule is missing, or our file is edited or of another release, even if its rules still hold. */
export function stateOfFixRules(client: ClientId, draft: SettingsDraft): 'allowed' | 'partly' | 'none' {
  const { permissions, folder, setup } = CLIENTS[client];
  const file = ruleFileOf(client);
  const text = file && tryReadText(file.path);
  if (text === file?.text && hasFixRules(permissions, folder(process.env), setup.settingsFile)) return 'allowed';
  const hasSome = text?.startsWith(HEADING) || permissions.listedRules.some((rule) => placeOf(draft, rule) >= 0);
  return hasSome ? 'partly' : 'none';
}
