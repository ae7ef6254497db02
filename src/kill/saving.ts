// KILL in the middle of a save would leave a stump where the last checkpoint was.

import { MINUTE_MS } from '../core/units.ts';
import { awaitExits, type TerminateOptions } from '../process/end/terminate.ts';
import type { Target } from '../process/end/verify.ts';
import { processTable } from '../process/table.ts';

const LONGEST_SAVE_MS = MINUTE_MS;
/** In one grace period: more than a runtime writes to wake itself. */
const SAVING_BYTES = 128;

async function readWritten(pids: number[]): Promise<Map<number, number>> {
  const counters = await processTable.readIoBytes(pids).catch(() => []);
  return new Map([...counters].map(([pid, { written, bytes }]) => [pid, written ?? bytes]));
}

/**
 * Gives the wait after TERM, which is longer for a target that goes on writing, or has a file open besides its output.
 * Call it before the signal: a handler may remove itself, or send its output to the file that it saves.
 */
export async function prepareForSaves(targets: Target[]): Promise<TerminateOptions['awaitEnd']> {
  const hearing = targets.map(({ pid }) => pid).filter((pid) => !processTable.ignoresSignal(pid, 'SIGTERM'));
  const io = await processTable.readIo(hearing).catch(() => undefined);
  const outputsOf = (pid: number): unknown[] => [io?.get(pid)?.output, io?.get(pid)?.errors];
  const pidsIn = (some: Target[]): number[] => hearing.filter((pid) => some.some((one) => one.pid === pid));

  async function isAnySaving(pids: number[], before: Map<number, number>): Promise<boolean> {
    const [files, now] = await Promise.all([processTable.readOpenFiles(pids).catch(() => []), readWritten(pids)]);
    return (
      files.some(({ pid, path, deleted }) => !deleted && !outputsOf(pid).includes(path)) ||
      [...now].some(([pid, bytes]) => bytes - (before.get(pid) ?? bytes) >= SAVING_BYTES)
    );
  }

  return async (asked, graceMs, kernel) => {
    const deadline = kernel.nowMs() + LONGEST_SAVE_MS;
    for (let living = asked; ; ) {
      const before = await readWritten(pidsIn(living));
      living = await awaitExits(living, graceMs, kernel);
      const pids = kernel.nowMs() < deadline ? pidsIn(living) : [];
      if (pids.length === 0 || !(await isAnySaving(pids, before))) return living;
    }
  };
}
