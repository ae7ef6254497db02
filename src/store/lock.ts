// A lock is a folder with one file, named for its holder. Renaming a folder succeeds only onto a missing or empty
// one, and a dead holder's file can be removed by name, so two waiters can never both take over a stale lock.
import { mkdtempSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { elapsedMs, pollUntil } from '../core/cadence.ts';
import { causeOf, codeOf, refusal } from '../core/errors.ts';
import { pidOfInstance } from '../process/facts.ts';
import { lifeOf, ownInstanceId, UNSEEN_LIFE_MS } from '../process/identity.ts';
import { inFolderOf } from './files.ts';
import type { Home } from './home.ts';

interface Holder {
  pid: number;
  instanceId: string;
}

export interface Lock {
  release(): void;
}

function isHolding(path: string, holder: string): boolean {
  const life = lifeOf(holder);
  if (life !== 'unseen') return life === 'alive';
  const takenAt = statSync(join(path, holder), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return elapsedMs(takenAt, Date.now()) < UNSEEN_LIFE_MS;
}

/** Not `tryList`: a folder that cannot be read must not pass for a free lock. */
function holders(path: string): string[] {
  try {
    return readdirSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

const evict = (path: string, holder: string): void => rmSync(join(path, holder), { force: true });

/** The living process that holds the lock. */
export function lockHolder(path: string): Holder | undefined {
  const instanceId = holders(path).find((holder) => isHolding(path, holder));
  const pid = instanceId && pidOfInstance(instanceId);
  return instanceId && pid ? { pid, instanceId } : undefined;
}

/** The PID to tell a reader. That of a holder in another PID namespace is some other process here, and must not be stopped. */
export const pidHere = (holder: Holder | undefined): number | undefined =>
  holder && lifeOf(holder.instanceId) === 'alive' ? holder.pid : undefined;

/** The living monitor of this home. Throws in a sandbox that hides the process table. */
export const runningMonitor = (home: Home): Holder | undefined => lockHolder(home.monitorLock);

/** `undefined` while a living process holds it. Throws when the folder cannot be written. */
export function tryLock(path: string): Lock | undefined {
  for (const holder of holders(path)) {
    if (isHolding(path, holder)) return undefined;
    evict(path, holder);
  }
  const draft = inFolderOf(path, () => mkdtempSync(`${path}.`));
  try {
    writeFileSync(join(draft, ownInstanceId()), '');
    renameSync(draft, path);
    return { release: () => evict(path, ownInstanceId()) };
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST') return undefined;
    throw error;
  }
}

/** For a command that runs once in a home. `whenHeld` words the refusal, given the holder's PID. */
export function lockOrRefuse(home: Home, path: string, whenHeld: (pid: number | string) => string): Lock {
  try {
    const lock = tryLock(path);
    if (lock) return lock;
  } catch (error) {
    throw refusal(`this command keeps its progress in ${home.root}, and cannot write there (${causeOf(error)})`);
  }
  throw refusal(whenHeld(pidHere(lockHolder(path)) ?? '?'));
}

/** The lock works, and a living process has it: the work may be tried again. */
export class LockBusyError extends Error {}

/** Runs `work` under the lock. Throws `LockBusyError` when it is still held after `timeoutMs`. */
export async function withLock<T>(path: string, timeoutMs: number, work: () => T | Promise<T>): Promise<T> {
  // Each waiter has a pace of its own, so that they do not all try at once.
  const lock = await pollUntil(timeoutMs, 5 + Math.random() * 20, () => tryLock(path));
  if (!lock) throw new LockBusyError(`${path} is held by process ${pidHere(lockHolder(path)) ?? '?'}`);
  try {
    return await work();
  } finally {
    lock.release();
  }
}
