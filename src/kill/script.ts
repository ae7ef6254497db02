// What a running script is made of, and which signal ends it.
import type { ProcessReading } from '../core/snapshot.ts';
import { fileName } from '../process/launch.ts';
import { shellSourceOf } from '../programs/classify.ts';
import { trapsOf } from '../programs/shell/next-steps.ts';

import type { Look } from './look.ts';

export interface Script extends ProcessReading {
  /** It may run a trap as it ends, which can as well delete results as save them. */
  mayTrap: boolean;
  /** What ends it. */
  signal: NodeJS.Signals;
}

/** What a shell runs, or '' where that cannot be read. */
export async function textOf(look: Look, { pid }: ProcessReading): Promise<string> {
  const source = shellSourceOf(look.argvOf(pid));
  return (source?.path ? await look.readScript(pid, source.path) : source?.line) ?? '';
}

/** After `trap tidy EXIT TERM`, a TERM only tidies, and the script goes on. Bash also tidies as it dies of another signal. */
export function scriptOf(look: Look, process: ProcessReading, text: string): Script {
  const traps = trapsOf(text);
  const onTerm = traps.filter((trap) => trap.onTerm);
  const onlyTidies =
    fileName(look.argvOf(process.pid)[0] ?? '') === 'bash' && onTerm.length > 0 && onTerm.every(({ onExit }) => onExit);
  return { ...process, mayTrap: text === '' || traps.length > 0, signal: onlyTidies ? 'SIGUSR1' : 'SIGTERM' };
}

export async function findTrapping(look: Look, parents: ProcessReading[]): Promise<Script[]> {
  const shells = parents.filter(({ kind }) => kind === 'shell');
  const texts = await Promise.all(shells.map((shell) => textOf(look, shell)));
  return shells.flatMap((shell, n) =>
    trapsOf(texts[n] as string).some(({ onTerm }) => onTerm) ? scriptOf(look, shell, texts[n] as string) : [],
  );
}
