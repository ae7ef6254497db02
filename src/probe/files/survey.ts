import { groupBy } from '../../core/lists.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import type { Variables } from '../../process/launch.ts';
import type { OpenFile, ProcessTable } from '../../process/types.ts';
import { findProgram, isStarter } from '../../programs/catalogue.ts';
import { isInside } from '../../store/files.ts';
import { agentFilePatterns, expand, resolvePatterns } from './agent-files.ts';
import { keyOf, type WatchedFile } from './watched-file.ts';

/** A VM's disk image and a browser's store grow too, but to remove them is never the fix. */
const mayWriteLogs = ({ kind, zombie }: ProcessReading): boolean => !zombie && kind !== 'vm' && kind !== 'browser';

/** A wrapper, shell or filter that has worked for this long is more than a bystander. */
const BYSTANDER_CPU_SECONDS = 1;

/** A client, its shell and the shell's command all hold the same output file. */
function hasOnlyInherited({ kind, name, tool, cpuSeconds }: ProcessReading): boolean {
  const mayBeBystander = kind === 'shell' || isStarter(tool) || !!findProgram(name)?.isPassive;
  return kind === 'agent' || (mayBeBystander && cpuSeconds < BYSTANDER_CPU_SECONDS);
}

/** The likeliest writer sorts last. */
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

  const holders = new Map(processes.filter(mayWriteLogs).map((one) => [one.pid, one]));
  const holderOf = ({ pid }: OpenFile): ProcessReading => holders.get(pid) as ProcessReading;
  const open = (await table.readOpenFiles([...holders.keys()])).filter(({ pid }) => holders.has(pid));
  for (const [key, copies] of groupBy(open, keyOf)) {
    const suspects = copies.filter((file) => !hasOnlyInherited(holderOf(file)));
    const file = (suspects.length > 0 ? suspects : copies)
      .sort((a, b) => byLikelihood(holderOf(a), holderOf(b)))
      .at(-1) as OpenFile;
    const isShared = new Set(suspects.map(({ pid }) => pid)).size > 1;
    found.set(key, { ...file, isShared, isAgents: patterns.some(([root]) => isInside(file.path, root)) });
  }
  return [...found.values()];
}
