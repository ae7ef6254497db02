// The programs that change how a job is paused or ended, as the catalogue knows them.

import type { ProcessFacts } from '../../process/facts.ts';
import { fileName } from '../../process/launch.ts';
import { findProgram } from '../../programs/catalogue.ts';
import { mayPoll, mayWaitForJobs } from '../../programs/shell/next-steps.ts';
import { readRunningScript } from '../../programs/shell/running-script.ts';
import { mayAct, UNTRAPPED_SIGNAL } from '../../programs/shell/traps.ts';

export const isShell = ({ executable }: ProcessFacts): boolean =>
  findProgram(fileName(executable))?.runtime === 'shell';

export const isTimeout = ({ name }: ProcessFacts): boolean => findProgram(name)?.tool === 'timeout';

/** A script whose trap for TERM ends it, but only after its step. One that waits or polls gets to its trap by itself. */
export function exitsAfterStep(shell: { pid: number }): boolean {
  const { text, traps } = readRunningScript(shell.pid);
  const { onTerm } = traps;
  return (onTerm === 'fails' || onTerm === 'exits') && !mayWaitForJobs(text) && !mayPoll(text);
}

/**
 * On TERM these remove a half-written target or a lock, or run their trap, and then die of it. After KILL, make takes the
 * stump for built, and a script never puts back what it has set aside.
 */
export const tidiesOnTerm = (row: ProcessFacts): boolean =>
  ['make', 'gmake', 'gnumake', 'git'].includes(row.name) || (isShell(row) && mayAct(readRunningScript(row.pid).traps));

/**
 * What stops a script that has a trap for TERM, so that it tidies up and does not go on. Nor may it exit with 0 if
 * `isFirst`, since that status is the job's. `undefined` for any other process.
 */
export function signalForTrap(row: ProcessFacts, isFirst: boolean): NodeJS.Signals | undefined {
  const traps = isShell(row) ? readRunningScript(row.pid).traps : undefined;
  if (!traps || traps.onTerm === 'dies' || (isFirst && !mayAct(traps))) return undefined;
  if (traps.onTerm === 'fails' || (traps.onTerm === 'exits' && !isFirst)) return 'SIGTERM';
  // Only bash runs its trap for the exit when it dies of a signal. Under `set -e` the step that is stopped ends the script.
  const failsByStep =
    traps.onTerm === 'goes-on' && traps.isSameOnExit && traps.stopsOnError && fileName(row.executable) !== 'bash';
  return failsByStep ? 'SIGTERM' : UNTRAPPED_SIGNAL;
}
