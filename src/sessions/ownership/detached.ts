// Whether a process was meant to outlive what started it, as by `nohup` or `setsid`. Such a process is never disposable,
// and closing its session spares it. No one sign shows this on every system, so this weighs all that the monitor has
// seen of it. A job of `run` or `batch` has no monitor and no session, and goes by process/nohup.ts.

import { isClientOutput } from '../../clients/index.ts';
import { onlyAnswers } from '../../core/kinds.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { hasOutputOffTerminal } from '../../process/nohup.ts';
import { processTable } from '../../process/table.ts';
import { hidesOutput } from '../../programs/catalogue.ts';
import { isNohupPossible } from '../../programs/hidden-nohup.ts';
import { adoptsOrphans, type TrackedProcess } from './tracked-process.ts';

/** A test's workers stay in its process group. A build or an unknown program that leaves it means to outlive the test. */
const isDaemonOfTest = ({ program, process }: TrackedProcess, parent: TrackedProcess | undefined): boolean =>
  parent?.role.kind === 'test' &&
  (program.kind === 'build' || (program.kind === 'other' && !program.tool)) &&
  process.pgid !== parent.process.pgid;

/** The signs in how it was started. They are remembered, and its children inherit them. */
export function wasStartedDetached(tracked: TrackedProcess, parent: TrackedProcess | undefined): boolean {
  const { marks, owner } = tracked;
  if (!owner) return false;
  if (isDaemonOfTest(tracked, parent)) return true;
  // A session that itself ignores hang-ups hands that down to everything, and then it says nothing.
  const isOwnDoing = marks?.isUnderNohup || (marks?.ignoresHangup && !owner.marks?.ignoresHangup);
  return !!isOwnDoing || (parent?.owner === owner && !parent.program.client && !!parent.isDetached);
}

/** Whether `nohup` would leave no trace on it: in Node, on a Mac, or where the whole session ignores hang-ups. */
const isTraceless = ({ marks, owner }: TrackedProcess): boolean =>
  marks?.ignoresHangup === undefined || !!owner?.marks?.ignoresHangup;

/** A package script's shell may leave `_` as it was. The script that started the session itself says nothing. */
const showsPlainStart = ({ marks, owner }: TrackedProcess): boolean =>
  !!marks?.isPlain && (!marks.doubtfulScript || marks.doubtfulScript === owner?.marks?.doubtfulScript);

/** The parent, if that is what started it, and is its client or may be of its session. */
function starterOf({ owner, process, rolePpid }: TrackedProcess, parent?: TrackedProcess): TrackedProcess | undefined {
  if (!parent || rolePpid !== process.ppid) return undefined;
  const mayBeOfSession = parent.owner ? parent.owner === owner : parent.marks?.isHidden;
  return parent.program.client || (mayBeOfSession && !adoptsOrphans(parent)) ? parent : undefined;
}

/** `isNohupPossible`, over the scans: a doubt is handed down, an orphan keeps its answer, and what is unread gives none. */
export function mayHideNohup(tracked: TrackedProcess, parent: TrackedProcess | undefined): boolean | undefined {
  const { marks, owner, isClientsOwn } = tracked;
  // On a Mac, `npx` hides its marks and so has no owner as an orphan, while the test below it has one.
  if (!owner && !marks?.isHidden) return undefined;
  const starter = starterOf(tracked, parent);
  const isBelowClient = !!starter?.program.client;
  if (!starter && tracked.mayHideNohup !== undefined) return tracked.mayHideNohup;
  if (!isBelowClient && starter?.mayHideNohup) return true;
  const isPlain = isClientsOwn || !isTraceless(tracked) || showsPlainStart(tracked);
  const isUnread = starter
    ? starter.program.kind === 'shell' && !starter.marks
    : !marks || (!owner && tracked.program.kind === 'shell');
  if (isUnread && !isPlain) return undefined;
  return isNohupPossible(
    { isPlain, isWrapped: marks?.isWrapped },
    starter && { ...starter.program, isWrapped: starter.marks?.isWrapped },
  );
}

/** While its session lives, a doubt must not keep an agent from ending its own test. */
const isLeftInDoubt = ({ mayHideNohup, owner, role }: TrackedProcess): boolean =>
  !!mayHideNohup && owner?.endedAt !== undefined && onlyAnswers(role.kind);

/** Whether somebody chose a file for what it puts out, and so means to read that. */
function fillsFile(tracked: TrackedProcess): boolean {
  const { io, marks, role } = tracked;
  if (!io) return false;
  const isTest = role.kind === 'test';
  if (isTest && (marks?.writesReport || (marks?.isUnderSetsid && hidesOutput(role.tool)))) return true;
  // Jest and unittest print their results as errors. After `>/dev/null` those mostly go where the session's own did.
  const errors = isTest && (!io.discardsOutput || isTraceless(tracked)) ? io.errors : undefined;
  return [io.output, errors, ...(io.hiddenOutputs ?? [])].some((path) => path && !isClientOutput(path));
}

/** A snapshot's `detached`. Output that could not be read may be a file. */
export const seemsDetached = (tracked: TrackedProcess): boolean =>
  !!tracked.isDetached || isLeftInDoubt(tracked) || tracked.io === null || fillsFile(tracked);

/** A process's controlling terminal, and how it would take its closing. */
export interface Terminal {
  path: string;
  /** False also where that cannot be told. */
  ignoresHangup: boolean;
  isUnderNohup: boolean;
  /** A Mac shows no trace of `nohup` on Apple's own programs. */
  mayBeUnderNohup: boolean;
  /** It keeps the terminal open only for a supervised command. */
  isHolder?: boolean;
}

export function terminalOf({ process: { pid, terminal: path }, marks, program }: TrackedProcess): Terminal | undefined {
  if (!path) return undefined;
  const ignoresHangup = !!marks?.ignoresHangup;
  // A server may ignore hang-ups by itself, as Redis does. In a script's background it ignores QUIT too.
  const mayHaveNohup = ignoresHangup && (program.kind !== 'server' || processTable.ignoresSignal(pid, 'SIGQUIT'));
  const isUnderNohup = !!marks?.isUnderNohup || (mayHaveNohup && hasOutputOffTerminal(pid, path));
  return { path, ignoresHangup, isUnderNohup, mayBeUnderNohup: !!marks?.isHidden, isHolder: program.isHolder };
}

/** Whether a process was meant to outlive `root`, which is about to be closed. A root may be detached itself. */
export function isDetachedFrom(
  root: ProcessReading,
  { pid, pgid, kind, detached }: ProcessReading,
  parent: ProcessReading | undefined,
  terminal: Terminal | undefined,
): boolean {
  // As after `setsid`. But a client starts every command that way, and a test runner its browser.
  const hasLeftItsTerminal = pgid === pid && !terminal && kind !== 'test' && parent?.kind !== 'agent';
  return (!!detached && !root.detached) || !!terminal?.isUnderNohup || hasLeftItsTerminal;
}
