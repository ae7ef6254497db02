import type { ProcessKind } from '../model/snapshot.ts';
import type { WatchedProcess } from './observation.ts';
import { lineOf } from './process-tracker.ts';

const TOOL_KINDS: ReadonlySet<ProcessKind> = new Set(['mcp', 'test', 'build', 'search', 'shell', 'other']);

/** The only sort of process that a kill is ever offered for. */
export const isTool = ({ reading, isKept }: WatchedProcess, uid: number): boolean =>
  TOOL_KINDS.has(reading.kind) && reading.uid === uid && !isKept;

/**
 * What ended sessions left behind and nobody wants. A server, a VM or a kept process was left running on purpose,
 * and so were its helpers and the wrappers that it runs under.
 */
export function findLeftovers(processes: WatchedProcess[], uid: number): Set<WatchedProcess> {
  const abandoned = processes.filter((watched) => watched.session?.ended);
  const wanted = new Set(abandoned.filter((watched) => !isTool(watched, uid) && !watched.reading.zombie));
  const wrappers = new Set([...wanted].flatMap(lineOf));
  return new Set(
    abandoned.filter((watched) => !wrappers.has(watched) && !lineOf(watched).some((above) => wanted.has(above))),
  );
}
