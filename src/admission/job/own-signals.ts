// The signals that `batch`, and a `run` that waits, receive themselves.
import { constants } from 'node:os';
import { tryLook } from '../../core/errors.ts';
import { readProcess } from '../../process/identity.ts';
import type { JobTree } from './job-tree.ts';

const SHELL_SIGNAL_BASE = 128;
/** Node undoes `nohup` as it starts, so `bin/mac-pressure` looks first, and lists the ignored signals in this variable. */
const IGNORED_VARIABLE = 'MAC_PRESSURE_IGNORED';

let ignored: NodeJS.Signals[] = [];

/** Ignores again what the caller did. Call it before a job starts, which must not inherit the variable. */
export function restoreIgnoredSignals(): void {
  const found = process.env[IGNORED_VARIABLE] ?? '';
  delete process.env[IGNORED_VARIABLE];
  const isUnderNohup = found.includes('HUP');
  // After a script's `&`, Ctrl-C is meant for what the script runs next. Without a terminal, an INT was sent on purpose.
  const isDeaf = found.includes('INT') && (isUnderNohup || !!tryLook(() => readProcess(process.pid))?.terminal);
  ignored = [];
  if (isUnderNohup) ignored.push('SIGHUP');
  if (isDeaf) ignored.push('SIGINT', 'SIGQUIT');
  for (const name of ignored) process.on(name, () => undefined);
}

/** What a shell reports for a death by this signal. */
export const exitCodeOf = (name: NodeJS.Signals): number => SHELL_SIGNAL_BASE + constants.signals[name];

/** The code with which a shell, or npm, says that its command died of a signal. */
export const isSignalCode = (code = 0): boolean => Object.values(constants.signals).includes(code - SHELL_SIGNAL_BASE);

/** Returns the way to stop listening. What `restoreIgnoredSignals` ignores is not heard. */
export function listenFor(wanted: NodeJS.Signals[], listener: (name: NodeJS.Signals) => void): () => void {
  const names = wanted.filter((name) => !ignored.includes(name));
  for (const name of names) process.on(name, listener);
  return () => {
    for (const name of names) process.off(name, listener);
  };
}

/** Does to us what the signal does by default. Node ignores or catches some, until a listener has come and gone. */
function raise(name: NodeJS.Signals): void {
  const listeners = process.listeners(name);
  if (name !== 'SIGKILL') process.on(name, () => undefined).removeAllListeners(name);
  process.kill(process.pid, name);
  for (const listener of listeners) process.on(name, listener);
}

export function dieOf(name: NodeJS.Signals): void {
  // The code counts where the signal cannot end us, as when we are PID 1.
  process.exitCode = exitCodeOf(name);
  raise(name);
}

/**
 * Ctrl-Z: stops the jobs that the terminal cannot reach, and then us, until `fg`. Stopping from a listener also means
 * that we are never stopped while holding the ledger's lock.
 */
export function suspend(jobs: Pick<JobTree, 'pause' | 'resume'>[]): void {
  for (const job of jobs) job.pause();
  raise('SIGTSTP');
  for (const job of jobs) job.resume();
}
