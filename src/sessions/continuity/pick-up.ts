// Chooses the saved thread that a new session continues.
import type { ClientId } from '../../clients/index.ts';
import { CLIENTS } from '../../clients/index.ts';
import type { Conduct } from '../../core/session.ts';
import { lifeOf } from '../../process/identity.ts';
import type { Config } from '../../store/config/schema.ts';
import type { Home } from '../../store/home.ts';
import { withLock } from '../../store/lock.ts';
import { awaitsHandover, endHandover, readProjectThreads, readThreads, removeThread, writeThread } from './store.ts';
import { isEmpty, refreshed, type Thread } from './thread.ts';

const LOCK_WAIT_MS = 1000;

/** A host serves many sessions at once. In any other process, a new session means that the last one has ended. */
function isInUse(instanceId: string | undefined, newcomer: Thread): boolean {
  if (!instanceId || (instanceId === newcomer.holder && !CLIENTS[newcomer.client].sessions.host)) return false;
  return lifeOf(instanceId) !== 'gone';
}

/** The project's last finished thread, unless a living session has already taken it over. */
function lastFinished(threads: Thread[], newcomer: Thread, withinMs: number): Thread | undefined {
  for (const saved of threads) {
    if (newcomer.savedAt - saved.savedAt >= withinMs) break;
    if (saved.isLaunched || isInUse(saved.holder, newcomer)) continue;
    const thread = refreshed(saved);
    if (!isEmpty(thread)) return thread.isCleared || isInUse(thread.takenBy, newcomer) ? undefined : thread;
  }
  return undefined;
}

/** What a supervised agent last had to say through this client. */
export function lastThreadOf(home: Home, name: string, client: ClientId): Thread | undefined {
  for (const saved of readThreads(home).filter((one) => one.agent === name && one.client === client)) {
    const thread = refreshed(saved);
    // A run that ended before its first reply holds only its prompt, and must not hide the one before it.
    if (thread.summary || thread.messages.some(({ role }) => role === 'assistant')) return thread;
  }
  return undefined;
}

/** With continuity off, a closed session's thread is stored only until it has been given back. */
export function settleHandover(home: Home, thread: Thread, { enabled }: Config['continuity']): void {
  (enabled ? endHandover : removeThread)(home, thread);
}

/**
 * Gives a new session the thread that it should continue, never another client's: that would send the conversation to
 * another vendor. Of sessions that start together, one gets it. A headless run may be any script's, so it gets a copy,
 * and the thread still waits for the person.
 */
export function pickUp(
  home: Home,
  newcomer: Thread,
  conduct: Conduct,
  settings: Config['continuity'],
): Promise<Thread | undefined> {
  return withLock(home.pickUpLock, LOCK_WAIT_MS, () => {
    const threads = readProjectThreads(home, newcomer.cwd).filter(({ client }) => client === newcomer.client);
    const closed = threads.find((one) => awaitsHandover(home, one));
    // A session that was closed by force went on writing until it ended.
    const thread =
      (closed && refreshed(closed)) ??
      (settings.enabled ? lastFinished(threads, newcomer, settings.pickUpWithin) : undefined);
    if (!thread || conduct === 'autonomous') return thread;
    if (settings.enabled) writeThread(home, { ...thread, takenBy: newcomer.holder });
    settleHandover(home, thread, settings);
    return thread;
  });
}
