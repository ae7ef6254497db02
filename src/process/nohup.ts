// The traces that `nohup` leaves on a running process. A Mac does not show ignored signals, so there it leaves none.

import { tryLook } from '../core/errors.ts';
import { processTable } from './table.ts';

/** A process that ignores TERM as well has only shielded itself from everything. */
export function isUnderNohup(pid: number): boolean {
  return processTable.ignoresSignal(pid, 'SIGHUP') && !processTable.ignoresSignal(pid, 'SIGTERM');
}

/** As after `nohup COMMAND &` in a script, whose shell makes a background command ignore Ctrl-C too. */
export function isInBackgroundUnderNohup(pid: number): boolean {
  return isUnderNohup(pid) && processTable.ignoresSignal(pid, 'SIGINT');
}

/** Servers such as Redis ignore a hang-up of their own accord. Only `nohup` also takes the output off the terminal. */
export function hasOutputOffTerminal(pid: number, terminal: string): boolean {
  return tryLook(() => processTable.readStreams(pid)[1] !== terminal) ?? true;
}
