// Closes one idle session as `sessions close --idle --hand-over` would. Nobody is there to ask, so it spares more.
import { formatDuration } from '../../core/units.ts';
import { ProcessTree } from '../../process/tree.ts';
import { type CloseContext, closeSession } from '../../sessions/close/close.ts';
import { idleSessions } from '../../sessions/close/close-many.ts';
import { isAnothers, type OpenSession } from '../../sessions/open-session.ts';
import type { Deed } from '../tell.ts';

interface Choice {
  idleMs: number;
  isDry: boolean;
  /** The PIDs of the commands that the supervisor keeps running. */
  supervised: number[];
  /** Asked before each session, since to look at one takes a while. */
  isStillWanted(): boolean;
}

/** Returns the deed, or nothing when every idle session has to stay. */
export async function closeIdlest(context: CloseContext, choice: Choice): Promise<Deed | undefined> {
  const { idleMs, isDry, supervised, isStillWanted } = choice;
  const { sessions, scan } = await context.list();
  const tree = new ProcessTree(scan.processes);
  const isSupervised = ({ process }: OpenSession): boolean =>
    [process, ...tree.ancestorsOf(process)].some(({ pid }) => supervised.includes(pid));
  const free = sessions.filter((one) => !isSupervised(one) && !isAnothers(one, sessions));

  const options = { idleMs, dryRun: isDry, handOver: true, needsThread: true, isLoggedByCaller: true };
  for (const pid of idleSessions(free, idleMs, context, Date.now())) {
    if (!isStillWanted()) break;
    const { closed } = await closeSession(pid, context, options);
    if (!closed) continue;
    const why = `Memory was short, and it had been idle for over ${formatDuration(idleMs)}.`;
    return {
      type: 'idle-closed',
      text: `${closed.headline} ${why}${isDry ? '' : ` Resume it with: ${closed.resumeCommand}`}`,
      isDry,
      details: { pid },
      notice: { title: 'an idle session was closed', urgency: 'urgent' },
    };
  }
  return undefined;
}
