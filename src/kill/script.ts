// What a running script is made of, and which signal ends it.

import type { ProcessReading } from '../core/snapshot.ts';
import { fileName } from '../process/launch.ts';
import { shellSourceOf } from '../programs/classify.ts';
import { mayTrap, trapsOf } from '../programs/shell/next-steps.ts';
import type { Look } from './look.ts';

export interface Script extends ProcessReading {
  /** It may run a trap as it ends, which can as well delete results as save them. */
  mayTrap: boolean;
  /** What ends it. KILL is for one that would only run its trap on any other, and go on. */
  signal: NodeJS.Signals;
}

/** What a shell runs, or '' where that cannot be read. */
export async function textOf(look: Look, { pid }: ProcessReading): Promise<string> {
  const source = shellSourceOf(look.argvOf(pid));
  return (source?.path ? await look.readScript(pid, source.path) : source?.line) ?? '';
}

export function scriptOf(look: Look, process: ProcessReading, text: string): Script {
  const traps = trapsOf(text);
  const staying = traps.filter(({ onTerm, exits }) => onTerm && !exits);
  // Bash runs its trap for the exit also as it dies of a signal that it does not trap.
  const isBash = fileName(look.argvOf(process.pid)[0] ?? '') === 'bash' && !/\bUSR1\b/.test(text);
  const tidiesAnyway =
    isBash && staying.every(({ action }) => traps.some((one) => one.onExit && one.action === action));
  const signal = staying.length === 0 ? 'SIGTERM' : tidiesAnyway ? 'SIGUSR1' : 'SIGKILL';
  return { ...process, mayTrap: mayTrap(text), signal };
}

/** The others of its process group, if it signals all of that as it ends. */
export function groupKilledBy({ processes }: Look, { pid, pgid }: ProcessReading, text: string): ProcessReading[] {
  const killsGroup = trapsOf(text).length > 0 && /\bkill (-\S+ )*(0|-\$\$)(?!\w)/.test(text);
  return killsGroup ? processes.filter((one) => one.pgid === pgid && one.pid !== pid) : [];
}
