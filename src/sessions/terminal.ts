import { processTable } from '../process/table.ts';
import type { Member } from './ownership/member.ts';

/** A process's controlling terminal, and how it would take its closing. */
export interface Terminal {
  path: string;
  /** False also where that cannot be told. */
  ignoresHangup: boolean;
  isUnderNohup: boolean;
  /** A Mac shows no trace of `nohup` on Apple's own programs. */
  mayBeUnderNohup: boolean;
}

function outputOf(pid: number): string | undefined {
  try {
    return processTable.readStreams(pid)[1];
  } catch {
    return undefined;
  }
}

export function terminalOf({ process: { pid, terminal: path }, markers }: Member): Terminal | undefined {
  if (!path) return undefined;
  const ignoresHangup = !!markers?.ignoresHangup;
  // Servers such as Redis ignore it of their own accord. Only `nohup` also takes the output off the terminal.
  const isUnderNohup = !!markers?.isUnderNohup || (ignoresHangup && outputOf(pid) !== path);
  return { path, ignoresHangup, isUnderNohup, mayBeUnderNohup: !!markers?.isHidden };
}
