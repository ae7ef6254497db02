// The words for what closing did, or would do.

import { CLIENTS, clientTitle } from '../../clients/index.ts';
import { sessionLabel } from '../../clients/session-names.ts';
import { PLAIN_ID } from '../../clients/sessions.ts';
import { groupBy } from '../../core/lists.ts';
import { namesOf } from '../../core/process-names.ts';
import { pathWord, printable } from '../../core/safe-text.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { formatBytes, plural } from '../../core/units.ts';
import { OUTCOME_TEXT } from '../../process/end/terminate.ts';
import { memoryOf } from '../../process/tree.ts';
import type { Home } from '../../store/home.ts';
import { threadPath } from '../continuity/store.ts';
import type { Thread } from '../continuity/thread.ts';
import type { OpenSession } from '../open-session.ts';
import type { CloseResult } from './execute.ts';

/** Why closing is refused, when it would take these processes with it. */
export const wouldEndText = (endangered: Pick<ProcessReading, 'name' | 'pid'>[]): string =>
  `that would end what is meant to live on: ${namesOf(endangered)}`;

/** Why closing is refused, when the client would take these with it unless it got KILL. */
export const wouldKillText = (spared: CloseResult['spared']): string =>
  `to spare ${namesOf(spared.map(({ process }) => process)) || 'its jobs'}, it would be killed without its exit hooks`;

export function resultLines(result: CloseResult, dryRun = false): string[] {
  const { ended, killed = [], withoutHooks = [], spared, failed } = result;
  const reasons = groupBy(spared, ({ why }) => why);
  return [
    ...(ended.length > 0 ? [`${dryRun ? 'Would end' : 'Ended'}: ${namesOf(ended)}`] : []),
    ...(killed.length > 0 ? [`Did not leave in time, and got KILL, so may not have saved: ${namesOf(killed)}`] : []),
    ...(withoutHooks.length > 0 ? [`Without its exit hooks, so that its jobs live on: ${namesOf(withoutHooks)}`] : []),
    ...failed.map(({ target, outcome }) => `${namesOf([target])}: ${OUTCOME_TEXT[outcome]}`),
    ...Array.from(
      reasons,
      ([why, same]) => `${dryRun ? 'Would spare' : 'Spared'}: ${namesOf(same.map(({ process }) => process))} (${why})`,
    ),
  ];
}

export const titleOf = (session: OpenSession): string =>
  `${clientTitle(session.client)} session ${sessionLabel(session)}`;

export function reportOf(session: OpenSession, result: CloseResult, dryRun = false): string[] {
  const { ended, failed } = result;
  const verb = dryRun ? 'Would close' : failed.length > 0 ? 'Partly closed' : 'Closed';
  const { title, sessions } = CLIENTS[session.client];
  const served = session.served?.commands ?? [];
  return [
    `${verb} ${titleOf(session)}: ${plural(ended.length, 'process', 'processes')}, ${formatBytes(memoryOf(ended))}.`,
    ...resultLines(result, dryRun),
    ...(served.length > 0
      ? [`${title}'s server ends with its thread, ${sessions.host?.endsCommands}: ${namesOf(served)}`]
      : []),
  ];
}

export function threadLine(home: Home, thread: Thread | undefined, dryRun = false): string {
  if (!thread) return 'No thread was saved; the client keeps its own transcript, if it has one.';
  const next = `the next ${clientTitle(thread.client)} session in that folder`;
  return `Thread ${dryRun ? 'would be ' : ''}saved for ${next}: ${printable(threadPath(home, thread), 4096)}`;
}

export const supervisedLine = (name: string): string =>
  'The supervisor gives it its task again, unless that is finished and not repeatable. ' +
  `To keep it down, as before you resume it yourself: mac-pressure supervise stop ${name}`;

/** Without an id that can be trusted, the client offers its own list. */
export function resumeCommand({ client, cwd, sessionId }: Pick<OpenSession, 'client' | 'cwd' | 'sessionId'>): string {
  const { byId, withoutId } = CLIENTS[client].sessions.resume;
  const command = sessionId && PLAIN_ID.test(sessionId) ? `${byId} ${sessionId}` : withoutId;
  return cwd ? `cd ${pathWord(cwd)} && ${command}` : command;
}
