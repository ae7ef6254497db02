// The programs that change how a job is paused or ended, as the catalogue knows them.

import type { ProcessFacts } from '../../process/facts.ts';
import { fileName } from '../../process/launch.ts';
import { processTable } from '../../process/table.ts';
import { findProgram } from '../../programs/catalogue.ts';
import { agreed, type OnFailure, onFailureOf } from '../../programs/shell/failed-step.ts';
import { mayPoll, mayWaitForJobs, readCommands, showsAllSteps } from '../../programs/shell/next-steps.ts';
import { argvOf, type RunningScript, readRunningScript } from '../../programs/shell/running-script.ts';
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

/** On TERM these remove a half-written target or a lock, and then die of it. After KILL, make takes the stump for built. */
export const isTidyTool = ({ name }: ProcessFacts): boolean => ['make', 'gmake', 'gnumake', 'git'].includes(name);

export const tidiesOnTerm = (row: ProcessFacts): boolean =>
  isTidyTool(row) || (isShell(row) && mayAct(readRunningScript(row.pid).traps));

/** It ends nothing: the process is left to see its step fail. */
export const LEFT_TO_FAIL = 'SIGCONT';

/**
 * What stops a script so that it tidies up, or `undefined` if it has nothing to tidy. `onFailure` is given if its step is
 * sure to fail. One that `mustFail` may not exit with 0 from its trap for TERM.
 */
export function signalForScript(
  { text, traps, tidiesOnSignal }: RunningScript,
  mustFail: boolean,
  onFailure?: OnFailure,
): NodeJS.Signals | undefined {
  // On a signal, a trap for the exit is told that all went well, or runs twice, or not at all.
  const mayTidy = traps.tidiesAtEnd || !showsAllSteps(text, readCommands(text));
  if (onFailure === 'handles' || (onFailure === 'fails' && mayTidy)) return LEFT_TO_FAIL;
  if (traps.onTerm === 'fails' || (traps.onTerm === 'exits' && !mustFail)) return 'SIGTERM';
  // No signal would have it tidy up and end. So it goes on, as when the kernel ends its step.
  if (onFailure && traps.tidiesAtEnd && !(tidiesOnSignal && traps.hasExitTrap)) return LEFT_TO_FAIL;
  if (!mayAct(traps) && (mustFail || traps.onTerm === 'dies')) return undefined;
  const endsOnTerm = traps.onTerm === 'dies' || (traps.onTerm === 'goes-on' && onFailure === 'fails');
  return endsOnTerm ? 'SIGTERM' : UNTRAPPED_SIGNAL;
}

/** Those steps of a shell that are among `ending`. A subshell stands for its own. */
function stepsOf(shell: ProcessFacts, argv: string[], ending: ProcessFacts[]): ProcessFacts[] {
  return ending
    .filter(({ ppid }) => ppid === shell.pid)
    .flatMap((child) => (argvOf(child.pid).join() === argv.join() ? stepsOf(child, argv, ending) : child));
}

const onFailureOfAll = ({ text, argv }: RunningScript, steps: ProcessFacts[]): OnFailure =>
  agreed(steps.map(({ pid }) => onFailureOf(text, argv, argvOf(pid))));

/** For a shell whose steps among `failing` are made to fail. */
export function signalAboveFailure(shell: ProcessFacts, failing: ProcessFacts[]): NodeJS.Signals | undefined {
  const script = readRunningScript(shell.pid);
  return signalForScript(script, true, onFailureOfAll(script, stepsOf(shell, script.argv, failing)));
}

/**
 * For a process that is ended together with all of `tree`: the signal on which it tidies up, if it has anything to tidy.
 * A script is left alone only if it is sure to end with its step, which so may not handle TERM.
 */
export function signalForTrap(
  row: ProcessFacts,
  mustFail: boolean,
  tree: ProcessFacts[] = [],
): NodeJS.Signals | undefined {
  if (!isShell(row)) return isTidyTool(row) ? 'SIGTERM' : undefined;
  const script = readRunningScript(row.pid);
  const steps = stepsOf(row, script.argv, tree).filter(({ pid }) => !processTable.mayHandleSignal(pid, 'SIGTERM'));
  return signalForScript(script, mustFail, onFailureOfAll(script, steps) === 'fails' ? 'fails' : undefined);
}
