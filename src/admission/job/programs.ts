// The programs that change how a job is paused or ended, as the catalogue knows them.

import type { ProcessFacts } from '../../process/facts.ts';
import { hasBackgroundMark, hasChosenToIgnoreCtrlC } from '../../process/nohup.ts';
import { inputOf, mayCatchSignal, processTable } from '../../process/table.ts';
import type { PipeEnd } from '../../process/types.ts';
import { findProgram, onlyStartsOthers } from '../../programs/catalogue.ts';
import { bareName } from '../../programs/program.ts';
import { agreed, type OnFailure, onFailureOf } from '../../programs/shell/failed-step.ts';
import { hasStepsAfter, readCommands, showsAllSteps } from '../../programs/shell/next-steps.ts';
import {
  argvOf,
  givesPrompt,
  isSubshellOf,
  type RunningScript,
  readRunningScript,
} from '../../programs/shell/running-script.ts';
import { mayAct, UNTRAPPED_SIGNAL } from '../../programs/shell/traps.ts';

/** BusyBox and `ksh93` show as shells only in their first argument. A Mac, whose executable is no path, gives that name. */
export const isShell = ({ pid, executable }: ProcessFacts): boolean =>
  [executable, executable.startsWith('/') ? argvOf(pid)[0] : ''].some(
    (path = '') => findProgram(bareName(path))?.runtime === 'shell',
  );

export const isTimeout = ({ name }: { name: string }): boolean => findProgram(name)?.tool === 'timeout';

export const isTidyTool = ({ name }: ProcessFacts): boolean => !!findProgram(name)?.tidiesOnTerm;

export const tidiesOnTerm = (row: ProcessFacts): boolean =>
  isTidyTool(row) || (isShell(row) && mayAct(readRunningScript(row.pid).traps));

/** What asks a program to tidy up. Many hear only one of the two, and Node catches both whatever its script does. */
export const AS_BY_CTRL_C: NodeJS.Signals[] = ['SIGINT', 'SIGTERM'];
export const AS_BY_TIMEOUT: NodeJS.Signals[] = ['SIGTERM', 'SIGINT'];

/** The first of these that a program other than a shell may catch. */
export function signalForProgram(row: ProcessFacts, choices: NodeJS.Signals[]): NodeJS.Signals | undefined {
  return isShell(row) ? undefined : choices.find((name) => mayCatchSignal(row.pid, name));
}

/** It would pass a signal on to what is tidying up below it. npm's name is a title, such as `npm test`. */
export const isLauncher = ({ name }: ProcessFacts): boolean => onlyStartsOthers(name.split(' ')[0] as string);

/** A launcher of one command, which ends with that and gives its status. */
export const endsWithChild = (row: ProcessFacts, tree: ProcessFacts[]): boolean =>
  isLauncher(row) &&
  !isTidyTool(row) &&
  !findProgram(row.name)?.runsMany &&
  tree.filter(({ ppid }) => ppid === row.pid).length === 1;

/** A worker that has chosen to ignore Ctrl-C, so as to finish what it has begun. A script's background job did not choose. */
function outlastsCtrlC(row: ProcessFacts, tree: ProcessFacts[]): boolean {
  const parent = tree.find(({ pid }) => pid === row.ppid);
  return !!parent && hasChosenToIgnoreCtrlC(row.pid, parent.pid) && !isShell(parent) && !isShell(row);
}

/** Such a worker gets no TERM either while its parent can wind it down. */
export const isLeftToFinish = (row: ProcessFacts, tree: ProcessFacts[], request?: NodeJS.Signals): boolean =>
  outlastsCtrlC(row, tree) && (request === 'SIGINT' || mayCatchSignal(row.ppid, 'SIGTERM'));

/** Make would pass TERM on to all its steps, which have a signal of their own. */
export const TIDY_TOOL_SIGNAL = 'SIGHUP';

export const isInteractive = ({ pid, terminal }: ProcessFacts): boolean =>
  !!terminal && givesPrompt(argvOf(pid), terminal, inputOf(pid) ?? '');

/** Whether to end the script now would cut its later steps short. */
export function hasStepsToCome(script: { pid: number }, tree: { pid: number; ppid: number }[]): boolean {
  const steps = tree.filter(({ ppid }) => ppid === script.pid).map(({ pid }) => argvOf(pid));
  const { text } = readRunningScript(script.pid);
  return steps.some((step) => hasStepsAfter(text, step, steps));
}

/** It ends nothing: the process is left to see its step fail. */
export const LEFT_TO_FAIL = 'SIGCONT';

/**
 * What stops a script so that it tidies up, or `undefined` if it has nothing to tidy. `onFailure` is given if its step is
 * sure to fail. One that `mustFail` may not exit with 0 from its trap for TERM.
 */
export function signalForScript(
  { text, traps, tidiesOnSignal, hearsInterrupt }: RunningScript,
  mustFail: boolean,
  onFailure?: OnFailure,
): NodeJS.Signals | undefined {
  // On a signal, a trap for the exit is told that all went well, or runs twice, or not at all.
  const mayTidy = traps.tidiesAtEnd || !showsAllSteps(text, readCommands(text));
  if (onFailure === 'handles' || (onFailure === 'fails' && mayTidy)) return LEFT_TO_FAIL;
  if (traps.tidiesOnlyOnInterrupt && hearsInterrupt) return 'SIGINT';
  if (traps.onTerm === 'fails' || (traps.onTerm === 'exits' && !mustFail)) return 'SIGTERM';
  // No signal would have it tidy up and end. So it goes on, as when the kernel ends its step.
  if (onFailure && traps.tidiesAtEnd && !(tidiesOnSignal && traps.hasExitTrap)) return LEFT_TO_FAIL;
  if (!mayAct(traps) && (mustFail || traps.onTerm === 'dies')) return undefined;
  const endsOnTerm = traps.onTerm === 'dies' || (traps.onTerm === 'goes-on' && onFailure === 'fails');
  // A trap that tidies up runs, unless the script would then go on where Ctrl-C would have ended it.
  const mayHear = traps.onTerm !== 'goes-on' || traps.goesOnAfterInterrupt;
  const needsTerm = traps.tidiesOnTerm && mayHear && !(tidiesOnSignal && traps.isSameOnExit);
  return endsOnTerm || needsTerm ? 'SIGTERM' : UNTRAPPED_SIGNAL;
}

/** Processes that are about to fail, and the machine's pipes. */
export interface Failing {
  rows: ProcessFacts[];
  pipes(): PipeEnd[];
}

/** What a shell does when its steps among `failing` fail. A subshell is judged together with its script. */
function onFailureAmong(shell: ProcessFacts, script: RunningScript, failing: Failing): OnFailure {
  const { text, argv } = script;
  const isOfScript = (pid: number): boolean => isSubshellOf(argv, argvOf(pid));
  if (isOfScript(shell.ppid)) {
    const outer = failing.rows.find(({ pid }) => pid === shell.ppid);
    return outer ? onFailureAmong(outer, script, failing) : 'ignores';
  }
  const endsOf = (row: ProcessFacts, isInput: boolean): PipeEnd['pipe'][] =>
    failing.pipes().flatMap((end) => (end.pid === row.pid && end.isInput === isInput ? end.pipe : []));
  const ownPipesOf = (row: ProcessFacts): PipeEnd['pipe'][] =>
    endsOf(row, false).filter((pipe) => !endsOf(shell, false).includes(pipe));
  const feeds = (writer: ProcessFacts, reader: ProcessFacts): boolean =>
    ownPipesOf(writer).some((pipe) => endsOf(reader, true).includes(pipe));
  const below = (parent: ProcessFacts): OnFailure[] => {
    const children = failing.rows.filter(({ ppid }) => ppid === parent.pid);
    // The first stage that fails stands for its pipeline.
    return children
      .filter((child) => !children.some((other) => feeds(other, child)))
      .flatMap((child) => {
        if (isOfScript(child.pid)) return below(child);
        return onFailureOf(text, argv, {
          argv: argvOf(child.pid),
          hasOwnPipe: ownPipesOf(child).length > 0,
          isReaderFailing: children.some((other) => feeds(child, other)),
          isInSubshell: parent !== shell,
          isInBackground: [parent, child].some(({ pid }) => hasBackgroundMark(pid)) && !hasBackgroundMark(shell.pid),
        });
      });
  };
  return agreed(below(shell));
}

/**
 * For a shell whose steps are made to fail. Unless it `mayGoOn`, it never overlooks that. One that `isAboveTidying` waits
 * for that if it can, so that its caller does too.
 */
export function signalAboveFailure(
  shell: ProcessFacts,
  failing: Failing,
  { mayGoOn, isAboveTidying }: { mayGoOn: boolean; isAboveTidying: boolean },
): NodeJS.Signals | undefined {
  const script = readRunningScript(shell.pid);
  const onFailure = onFailureAmong(shell, script, failing);
  // Make deletes the target of a recipe that dies of a signal.
  const isRecipe = mayGoOn && failing.rows.some((row) => row.pid === shell.ppid && isTidyTool(row));
  if (onFailure === 'fails' && (isAboveTidying || isRecipe) && script.traps.onTerm === 'dies') return LEFT_TO_FAIL;
  return signalForScript(script, true, onFailure === 'ignores' && !mayGoOn ? undefined : onFailure);
}

/**
 * For a process that is ended together with those below it: the signal on which it tidies up, if it has anything to tidy.
 * A script is left alone only if it is sure to end with its step, which so may not handle TERM.
 */
export function signalForTrap(row: ProcessFacts, mustFail: boolean, ended?: Failing): NodeJS.Signals | undefined {
  if (!isShell(row)) return isTidyTool(row) ? TIDY_TOOL_SIGNAL : undefined;
  const script = readRunningScript(row.pid);
  const isSure = ({ pid, ppid }: ProcessFacts): boolean =>
    ppid === row.pid && !processTable.mayHandleSignal(pid, 'SIGTERM');
  const onFailure = ended && onFailureAmong(row, script, { ...ended, rows: ended.rows.filter(isSure) });
  return signalForScript(script, mustFail, onFailure === 'fails' ? onFailure : undefined);
}
