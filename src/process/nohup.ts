// The traces that `nohup` leaves on a running process. A Mac does not show ignored signals, so there it leaves none.
import { processTable } from './table.ts';

/** A process that ignores TERM as well has only shielded itself from everything. */
export function isUnderNohup(pid: number, table = processTable): boolean {
  return table.ignoresSignal(pid, 'SIGHUP') && !table.ignoresSignal(pid, 'SIGTERM');
}

/** As after `nohup COMMAND &` in a script, whose shell makes a background command ignore Ctrl-C too. */
export function isInBackgroundUnderNohup(pid: number, table = processTable): boolean {
  return isUnderNohup(pid, table) && table.ignoresSignal(pid, 'SIGINT');
}

/** Servers such as Redis ignore a hang-up of their own accord. Only `nohup` also takes the output off the terminal. */
export function hasOutputOffTerminal(pid: number, terminal: string, table = processTable): boolean {
  try {
    return table.readStreams(pid)[1] !== terminal;
  } catch {
    return true;
  }
}
