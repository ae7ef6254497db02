// Which signal ends a script or program that waits for a target, and what its trap may take with it.

import type { ProcessReading } from '../core/snapshot.ts';
import { shellSourceOf } from '../programs/classify.ts';
import { scriptOf } from '../programs/shell/running-script.ts';
import { readTraps, type Traps, UNTRAPPED_SIGNAL } from '../programs/shell/traps.ts';
import type { Look } from './look.ts';

export interface Script extends ProcessReading {
  /** What it runs, or '' where that cannot be read. */
  text: string;
  traps: Traps;
  signal: NodeJS.Signals;
  /** It would go on after TERM, and so is ended without the trap that it has for that. */
  skipsTrap: boolean;
}

/** Unlike a job's stop, a kill cannot be sure that the step fails, so no script is left to notice that by itself. */
export function readShell(look: Look, shell: ProcessReading): Script {
  const argv = look.argvOf(shell.pid);
  const path = shellSourceOf(argv)?.path;
  const file = path ? look.readScript(shell.pid, path) : undefined;
  const { text, traps, tidiesOnSignal } = scriptOf(argv, file, look.mayHandleTerm(shell.pid));
  if (traps.tidiesOnlyOnInterrupt && look.catchesInterrupt?.(shell.pid))
    return { ...shell, text, traps, signal: 'SIGINT', skipsTrap: false };
  if (traps.onTerm !== 'goes-on') return { ...shell, text, traps, signal: 'SIGTERM', skipsTrap: false };
  const tidiesAnyway = traps.isSameOnExit && tidiesOnSignal;
  return { ...shell, text, traps, signal: UNTRAPPED_SIGNAL, skipsTrap: traps.mayWork && !tidiesAnyway };
}

/** Any other program is a script that cannot be read. */
export function asScript(program: ProcessReading, signal: NodeJS.Signals = 'SIGTERM'): Script {
  return { ...program, text: '', traps: readTraps('', true), signal, skipsTrap: false };
}
