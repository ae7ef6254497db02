import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { stripComments } from 'jsonc-parser';
import { CLIENT_IDS, CLIENTS, type ClientId, hookSettings } from '../../clients/index.ts';
import { shellWord } from '../../core/safe-text.ts';
import type { Home } from '../../store/home.ts';
import type { Change } from '../change.ts';
import { launcherPath } from '../launcher.ts';
import { findProgram } from '../programs.ts';
import { readReceipt, writeReceipt } from '../receipts.ts';
import { assertWritable, readUserText, removeIfEmpty, replaceUserText } from '../user-files.ts';
import { type Found, SettingsDraft } from './draft.ts';
import type { HookSettings } from './hook-entries.ts';

/** By path, since a user may keep several settings folders for one client. */
type Receipt = Record<string, Found & { madeFolder: boolean }>;

export const settingsPath = (client: ClientId): string => resolve(CLIENTS[client].hooks.settingsPath(process.env));

export const findClients = (): ClientId[] =>
  CLIENT_IDS.filter((client) => findProgram(client) || existsSync(dirname(settingsPath(client))));

/** We keep comments and a byte order mark, but a client that cannot read them runs no hook from the file. */
export function unreadablePart(client: ClientId): string | undefined {
  const text = readUserText(settingsPath(client)) ?? '';
  if (text.startsWith('\uFEFF') && client !== 'claude') return 'the byte order mark';
  return client !== 'gemini' && stripComments(text) !== text ? 'the comments' : undefined;
}

/** Gemini expands `$NAME` in its settings even between quotes, so a `$` is parted from what follows it. */
export const launcherWord = (home: Home, script?: string): string =>
  shellWord(launcherPath(home, script)).replaceAll('$', () => "$''");

export const wantedHooks = (home: Home, client: ClientId): HookSettings =>
  hookSettings(client, launcherWord(home, 'mac-pressure-hook'));

const readSettingsReceipt = (home: Home): Receipt => readReceipt<Receipt>(home, 'settings') ?? {};

/** Every file that may hold entries of ours. */
export const knownSettingsPaths = (home: Home): string[] => [
  ...new Set([...CLIENT_IDS.map(settingsPath), ...Object.keys(readSettingsReceipt(home))]),
];

export interface ClientSettings {
  draft: SettingsDraft;
  /** The change that writes the draft, if it differs from the file. `isUndone` says that nothing of ours is left. */
  plan(summary: string, options: { details?: string[]; isUndone?: boolean }): Change[];
}

export function openSettings(home: Home, path: string): ClientSettings {
  const before = readUserText(path);
  const earlier = readSettingsReceipt(home)[path];
  const draft = new SettingsDraft(path, before, earlier);
  const madeFolder = earlier?.madeFolder ?? !existsSync(dirname(path));

  function record(): void {
    writeReceipt(home, 'settings', { ...readSettingsReceipt(home), [path]: { ...draft.found, madeFolder } });
  }

  function forget(): void {
    const { [path]: _, ...others } = readSettingsReceipt(home);
    writeReceipt(home, 'settings', Object.keys(others).length > 0 ? others : undefined);
    if (madeFolder) removeIfEmpty(dirname(path));
  }

  return {
    draft,
    plan(summary, { details, isUndone }) {
      if (!draft.isChanged()) return [];
      assertWritable(path);
      const apply = (): void => {
        if (!isUndone) record();
        replaceUserText(path, before, draft.result());
        if (isUndone) forget();
      };
      return [{ summary, details, apply }];
    },
  };
}
