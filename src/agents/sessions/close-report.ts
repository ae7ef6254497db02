import type { Home } from '../../host/home.ts';
import { OUTCOME_TEXT } from '../../kill/outcome-text.ts';
import { type Ending, isGone } from '../../kill/terminate.ts';
import { printable } from '../../model/safe-text.ts';
import { CLIENT_TITLES, type ProcessReading } from '../../model/snapshot.ts';
import { formatBytes, plural } from '../../model/units.ts';
import { threadPath } from '../continuity/store.ts';
import type { Thread } from '../continuity/thread.ts';
import { nameOf, type Session } from './session.ts';
import { memoryOf } from './tree.ts';

export interface Closing {
  isDone: boolean;
  lines: string[];
}

export const titleOf = (session: Session): string => `${CLIENT_TITLES[session.client]} session ${nameOf(session)}`;

export function reportOf(session: Session, endings: Ending<ProcessReading>[], dryRun = false): Closing {
  // Children often leave with their parent, before their own signal.
  const isEnded = (ending: Ending): boolean => (dryRun ? ending.outcome === 'would-end' : isGone(ending));
  const ended = endings.filter(isEnded).map(({ target }) => target);
  const left = endings.filter((ending) => !isEnded(ending) && !isGone(ending));
  const verb = dryRun ? 'Would close' : left.length > 0 ? 'Partly closed' : 'Closed';
  return {
    isDone: left.length === 0,
    lines: [
      `${verb} ${titleOf(session)}: ${plural(ended.length, 'process', 'processes')}, ${formatBytes(memoryOf(ended))}.`,
      ...left.map(({ target, outcome }) => `  ${target.name} ${target.pid}: ${OUTCOME_TEXT[outcome]}`),
      ...session.tree.spared.map(({ name, pid, kind }) => `  Spared: ${name} ${pid} (${kind}), with all below it`),
    ],
  };
}

export function threadLine(home: Home, thread: Thread | undefined, dryRun = false): string {
  if (!thread) return '  No thread was saved; the client keeps its own transcript, if it has one.';
  const place = printable(threadPath(home, thread), 4096);
  return `  Thread ${dryRun ? 'would be ' : ''}saved for the next session in that folder: ${place}`;
}
