import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessFacts } from '../facts.ts';
import { processTable } from '../table.ts';

/** All that ending a process asks of the machine, so that a test can stand in for it. */
export interface Kernel {
  ownPid: number;
  ownUid: number;
  /** Leaves out those that are gone. Throws when it may not look. */
  read(pids: number[]): ProcessFacts[];
  send(pid: number, signal: NodeJS.Signals): void;
  /** Monotonic. */
  nowMs(): number;
  sleep(ms: number): Promise<void>;
}

export const realKernel: Kernel = {
  ownPid: process.pid,
  ownUid: processTable.uid,
  read: (pids) => processTable.read(pids),
  send: (pid, signal) => process.kill(pid, signal),
  nowMs: () => performance.now(),
  sleep,
};
