import { clientTitle } from '../../clients/index.ts';
import { printable } from '../../core/safe-text.ts';
import { formatBytes, plural } from '../../core/units.ts';
import type { Home } from '../../store/home.ts';
import { threadPath } from '../continuity/store.ts';
import type { Thread } from '../continuity/thread.ts';
import { nameOf, type OpenSession } from '../session.ts';
import { memoryOf } from '../tree.ts';
import { type Aftermath, aftermathLines, namesOf } from './leave.ts';

export const titleOf = (session: OpenSession): string => `${clientTitle(session.client)} session ${nameOf(session)}`;

export function reportOf(session: OpenSession, aftermath: Aftermath, dryRun = false): string[] {
  const { ended, failed } = aftermath;
  const verb = dryRun ? 'Would close' : failed.length > 0 ? 'Partly closed' : 'Closed';
  const served = session.served?.commands ?? [];
  return [
    `${verb} ${titleOf(session)}: ${plural(ended.length, 'process', 'processes')}, ${formatBytes(memoryOf(ended))}.`,
    ...aftermathLines(aftermath, dryRun),
    ...(served.length > 0 ? [`Codex's server ends with its thread, about a minute later: ${namesOf(served)}`] : []),
  ];
}

export function threadLine(home: Home, thread: Thread | undefined, dryRun = false): string {
  if (!thread) return 'No thread was saved; the client keeps its own transcript, if it has one.';
  const next = `the next ${clientTitle(thread.client)} session in that folder`;
  return `Thread ${dryRun ? 'would be ' : ''}saved for ${next}: ${printable(threadPath(home, thread), 4096)}`;
}
