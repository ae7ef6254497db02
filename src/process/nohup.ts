// The traces that `nohup` leaves on a running process. A Mac does not show ignored signals, so there it leaves none.

import { tryLook } from '../core/errors.ts';
import { processTable } from './table.ts';

/** A process that ignores TERM as well has only shielded itself from everything. */
export function isUnderNohup(pid: number): boolean {
  return processTable.ignoresSignal(pid, 'SIGHUP') && !processTable.ignoresSignal(pid, 'SIGTERM');
}

/** A script's shell makes a background command ignore Ctrl-C, and all below that inherit it. */
export const hasBackgroundMark = (pid: number): boolean => processTable.ignoresSignal(pid, 'SIGINT');

/** As a worker does so as to finish what it has begun, unless it has that from `beside`. A script's background job ignores QUIT too. */
export const hasChosenToIgnoreCtrlC = (pid: number, beside: number): boolean =>
  hasBackgroundMark(pid) && !hasBackgroundMark(beside) && !processTable.ignoresSignal(pid, 'SIGQUIT');

/** As after `nohup COMMAND &` in a script. */
export const isInBackgroundUnderNohup = (pid: number): boolean => isUnderNohup(pid) && hasBackgroundMark(pid);

const streamsOf = (pid: number): string[] => tryLook(() => processTable.readStreams(pid)) ?? [];

export const printsOn = (pid: number, terminals: (string | undefined)[]): boolean =>
  terminals.some(Boolean) &&
  streamsOf(pid)
    .slice(1)
    .some((path) => terminals.includes(path));

/** Servers such as Redis ignore a hang-up of their own accord. Only `nohup` also takes the output off the terminal. */
export const hasOutputOffTerminal = (pid: number, terminal: string): boolean => streamsOf(pid)[1] !== terminal;
