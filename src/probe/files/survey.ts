import type { ProcessReading } from '../../core/snapshot.ts';
import type { Variables } from '../../process/launch.ts';
import type { ProcessTable } from '../../process/types.ts';
import { isInside } from '../../store/files.ts';
import { agentFilePatterns, expand, resolvePatterns } from './agent-files.ts';
import { keyOf, type WatchedFile } from './watched-file.ts';

/** A VM's disk image and a browser's store grow too, but to remove them is never the fix. */
const mayWriteLogs = ({ kind, zombie }: ProcessReading): boolean => !zombie && kind !== 'vm' && kind !== 'browser';

/** A client, its shell and the shell's command all hold the same output file. The likeliest writer sorts last. */
function byLikelihood(a: ProcessReading, b: ProcessReading): number {
  return (
    Number(b.kind === 'agent') - Number(a.kind === 'agent') ||
    a.cpuSeconds - b.cpuSeconds ||
    a.startedAt - b.startedAt ||
    a.pid - b.pid
  );
}

/** The clients' output and logs, and whatever `processes` hold open for writing. Nothing is measured yet. */
export async function surveyFiles(
  table: ProcessTable,
  processes: ProcessReading[],
  environments: Variables[],
  isDead: (path: string) => boolean,
): Promise<WatchedFile[]> {
  const wanted = environments.flatMap((variables) => agentFilePatterns(variables, table.uid));
  const patterns = await resolvePatterns(wanted.filter(([root]) => !isDead(root)));
  const found = new Map<string, WatchedFile>();
  for (const pattern of patterns) for (const path of await expand(pattern)) found.set(path, { path, isAgents: true });

  const ranks = new Map(
    processes
      .filter(mayWriteLogs)
      .sort(byLikelihood)
      .map(({ pid }, rank) => [pid, rank]),
  );
  const open = await table.readOpenFiles([...ranks.keys()]);
  for (const file of open.sort((a, b) => (ranks.get(a.pid) ?? 0) - (ranks.get(b.pid) ?? 0))) {
    found.set(keyOf(file), { ...file, isAgents: patterns.some(([root]) => isInside(file.path, root)) });
  }
  return [...found.values()];
}
