// Keeps the threads. Each is one file, <project>.<client>.<session>.json, so that a listing finds a project's or a session's.
// An empty file of the same name under `handovers` says that a closed session's thread waits for the next session.

import { realpathSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CLIENT_IDS, type ClientId } from '../../clients/index.ts';
import { tryLook } from '../../core/errors.ts';
import { shortHash } from '../../core/hash.ts';
import { DAY_MS } from '../../core/units.ts';
import type { Config } from '../../store/config/schema.ts';
import { DRAFT_SUFFIX, readJson, tryList, tryStat, writeAtomically } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import { forClients, THREAD_NAME } from '../../store/layout.ts';
import type { Thread } from './thread.ts';
import { threadSchema } from './thread.ts';

/** How long a closed session's thread waits for the next session. */
const HANDOVER_LIFE_MS = 7 * DAY_MS;

/** The same text for every spelling of one folder. */
function realFolder(cwd: string): string {
  return tryLook(() => realpathSync.native(cwd)) ?? resolve(cwd);
}

function suffixOf(client: ClientId, sessionId: string): string {
  const plain = sessionId.slice(0, 80).replace(/[^\w-]/g, '_');
  return `.${client}.${plain === sessionId ? plain : `${plain}~${shortHash(sessionId)}`}.json`;
}

const nameOf = (thread: Thread): string => `${shortHash(thread.cwd)}${suffixOf(thread.client, thread.sessionId)}`;

export const threadPath = (home: Home, thread: Thread): string => join(home.threads, nameOf(thread));

/** Only files of this name are read or pruned, since the home may be a folder that holds the person's files too. */
const THREAD_OR_DRAFT = new RegExp(`^${forClients(THREAD_NAME, CLIENT_IDS)}${DRAFT_SUFFIX}$`);

const filesIn = (folder: string): string[] => tryList(folder).filter((name) => THREAD_OR_DRAFT.test(name));

/** Newest first. A damaged file costs only itself. */
export function readThreads(home: Home, wanted: (fileName: string) => boolean = () => true): Thread[] {
  return filesIn(home.threads)
    .filter((name) => name.endsWith('.json') && wanted(name))
    .flatMap((name) => readJson(join(home.threads, name), threadSchema) ?? [])
    .sort((a, b) => b.savedAt - a.savedAt);
}

export function readThread(home: Home, client: ClientId, sessionId: string): Thread | undefined {
  const suffix = suffixOf(client, sessionId);
  return readThreads(home, (name) => name.endsWith(suffix)).find((thread) => thread.sessionId === sessionId);
}

export const emptyThread = (client: ClientId, sessionId: string, cwd: string): Omit<Thread, 'savedAt'> => ({
  v: 1,
  client,
  sessionId,
  cwd: realFolder(cwd),
  messages: [],
});

export function readProjectThreads(home: Home, project: string): Thread[] {
  const prefix = `${shortHash(project)}.`;
  return readThreads(home, (name) => name.startsWith(prefix)).filter((thread) => thread.cwd === project);
}

/** Indented, unlike a state file, since the person is shown the path and may read it. */
export function writeThread(home: Home, thread: Thread): void {
  writeAtomically(threadPath(home, thread), `${JSON.stringify(thread, null, 1)}\n`);
}

export function removeThread(home: Home, thread: Thread): void {
  rmSync(threadPath(home, thread), { force: true });
  endHandover(home, thread);
}

export const offerHandover = (home: Home, thread: Thread): void =>
  writeAtomically(join(home.handovers, nameOf(thread)), '');

export const endHandover = (home: Home, thread: Thread): void =>
  rmSync(join(home.handovers, nameOf(thread)), { force: true });

export const awaitsHandover = (home: Home, thread: Thread): boolean => filesIn(home.handovers).includes(nameOf(thread));

export const hasHandovers = (home: Home): boolean => filesIn(home.handovers).length > 0;

/** Removes what is too old, then the oldest until the rest fit. The newest file always fits. */
export function pruneThreads(home: Home, { enabled, keepFor, maxSize }: Config['continuity'], now: number): void {
  const newestFirst = (folder: string) =>
    filesIn(folder)
      .flatMap((name) => {
        const stats = tryStat(join(folder, name));
        return stats?.isFile() ? { name, path: join(folder, name), bytes: stats.size, ageMs: now - stats.mtimeMs } : [];
      })
      .sort((a, b) => a.ageMs - b.ageMs);
  const kept = new Set<string>();
  let totalBytes = 0;
  for (const file of newestFirst(home.threads)) {
    totalBytes += file.bytes;
    if (file.ageMs > keepFor || (totalBytes > maxSize && kept.size > 0)) rmSync(file.path, { force: true });
    else kept.add(file.name);
  }
  for (const mark of newestFirst(home.handovers)) {
    if (mark.ageMs <= HANDOVER_LIFE_MS && kept.has(mark.name)) continue;
    // With continuity off, nothing would come back for the text once its mark has gone.
    if (!enabled) rmSync(join(home.threads, mark.name), { force: true });
    rmSync(mark.path, { force: true });
  }
}
