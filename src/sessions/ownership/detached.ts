// Whether a process was meant to outlive what started it, as by `nohup` or `setsid`. Such a process is never disposable,
// and closing its session spares it. No one sign shows this on every system, so all the signs are here.

import { isClientOutput } from '../../clients/index.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { hasOutputOffTerminal } from '../../process/nohup.ts';
import type { TrackedProcess } from './tracked-process.ts';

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

/**
 * A snapshot's `detached`. Besides how it was started, output that is kept in a file marks a job. Tests and shells often
 * only log, so for them that counts only after `setsid`, or where `nohup` leaves no trace, as in Node or on a Mac.
 */
export function seemsDetached({ isDetached, marks, owner, role, io }: TrackedProcess): boolean {
  if (isDetached || io === null) return true;
  if (io?.output === undefined || isClientOutput(io.output)) return false;
  const isTraceless = marks?.ignoresHangup === undefined || !!owner?.marks?.ignoresHangup;
  return isTraceless || !!marks?.isUnderSetsid || (role.kind !== 'test' && role.kind !== 'shell');
}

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
  const isUnderNohup = !!marks?.isUnderNohup || (ignoresHangup && hasOutputOffTerminal(pid, path));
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
