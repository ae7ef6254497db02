import { hasOutputOffTerminal } from '../process/nohup.ts';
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

export function terminalOf({ process: { pid, terminal: path }, markers }: Member): Terminal | undefined {
  if (!path) return undefined;
  const ignoresHangup = !!markers?.ignoresHangup;
  const isUnderNohup = !!markers?.isUnderNohup || (ignoresHangup && hasOutputOffTerminal(pid, path));
  return { path, ignoresHangup, isUnderNohup, mayBeUnderNohup: !!markers?.isHidden };
}
