// A client's settings file: where it is, and how an edit of it is planned and recorded for undoing.

import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { stripComments } from 'jsonc-parser';
import * as z from 'zod/mini';
import { CLIENT_IDS, CLIENTS, type ClientId } from '../../clients/index.ts';
import { shellWord } from '../../core/safe-text.ts';
import type { Home } from '../../store/home.ts';
import { launcherPath } from '../launcher.ts';
import { isOnPath } from '../other-programs.ts';
import type { Change } from '../plan.ts';
import { receiptOf } from '../receipts.ts';
import { assertWritable, readUserText, removeIfEmpty, replaceUserText } from '../user-files.ts';
import { SettingsDraft, undoNotesSchema } from './draft.ts';
import { type HookSettings, hookSettings } from './hook-entries.ts';

const editedFile = z.extend(undoNotesSchema, { madeFolder: z.boolean() });
/** By path, since a user may keep several settings folders for one client. */
const receipt = receiptOf('settings', z.record(z.string(), z.catch(editedFile, { empties: {}, madeFolder: false })));

export const settingsPath = (client: ClientId, env = process.env): string =>
  resolve(CLIENTS[client].folder(env), CLIENTS[client].setup.settingsFile);

export const findClients = (): ClientId[] =>
  CLIENT_IDS.filter((client) => isOnPath(CLIENTS[client].command) || existsSync(dirname(settingsPath(client))));

/** We keep comments and a byte order mark, but a client that cannot read them runs no hook from the file. */
export function unreadablePart(client: ClientId): string | undefined {
  const { readsByteOrderMark, readsComments } = CLIENTS[client].setup;
  const text = readUserText(settingsPath(client)) ?? '';
  if (text.startsWith('\uFEFF') && !readsByteOrderMark) return 'the byte order mark';
  return !readsComments && stripComments(text) !== text ? 'the comments' : undefined;
}

/** A client may expand `$NAME` in its settings even between quotes, so `''` is put after each `$`. */
export const launcherWord = (home: Home, script?: string): string =>
  shellWord(launcherPath(home, script)).replaceAll('$', () => "$''");

export const wantedHooks = (home: Home, client: ClientId): HookSettings =>
  hookSettings(client, launcherWord(home, 'mac-pressure-hook'));

/** Every file that may hold entries of ours. */
export const knownSettingsPaths = (home: Home): string[] => [
  ...new Set([...CLIENT_IDS.map((client) => settingsPath(client)), ...Object.keys(receipt.read(home) ?? {})]),
];

interface ClientSettings {
  draft: SettingsDraft;
  /** The change that writes the draft, if it differs from the file. `isUndone` says that nothing of ours is left. */
  plan(summary: string, options: { details?: string[]; isUndone?: boolean }): Change[];
}

export function openSettings(home: Home, path: string): ClientSettings {
  const before = readUserText(path);
  const earlier = receipt.read(home)?.[path];
  const draft = new SettingsDraft(path, before, earlier);
  const madeFolder = earlier?.madeFolder ?? !existsSync(dirname(path));

  function record(): void {
    receipt.write(home, { ...receipt.read(home), [path]: { ...draft.undoNotes, madeFolder } });
  }

  function forget(): void {
    const { [path]: _, ...others } = receipt.read(home) ?? {};
    if (Object.keys(others).length > 0) receipt.write(home, others);
    else receipt.remove(home);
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
