// KILL in the middle of a save would leave a stump where the last checkpoint was.

import { MINUTE_MS, MiB } from '../core/units.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { awaitExits } from '../process/end/terminate.ts';
import type { Target } from '../process/end/verify.ts';
import { processTable } from '../process/table.ts';

const LONGEST_SAVE_MS = MINUTE_MS;
/** In one grace period: more than it would only log. */
const SAVING_BYTES = MiB;

const catchesTerm = (pid: number): boolean =>
  processTable.mayHandleSignal(pid, 'SIGTERM') && !processTable.ignoresSignal(pid, 'SIGTERM');

async function readWritten(pids: number[]): Promise<Map<number, number>> {
  const counters = await processTable.readIoBytes(pids);
  return new Map([...counters].map(([pid, { written, bytes }]) => [pid, written ?? bytes]));
}

/** It writes a file besides its output, or has written much since `before`, as between two files. */
async function isAnySaving(pids: number[], before: Map<number, number>): Promise<boolean> {
  const [files, io, now] = await Promise.all([
    processTable.readOpenFiles(pids),
    processTable.readIo(pids),
    readWritten(pids),
  ]);
  const outputsOf = (pid: number): unknown[] => [io.get(pid)?.output, io.get(pid)?.errors];
  return (
    files.some(({ pid, path, deleted }) => !deleted && !outputsOf(pid).includes(path)) ||
    [...now].some(([pid, bytes]) => bytes - (before.get(pid) ?? bytes) >= SAVING_BYTES)
  );
}

/** The wait after TERM, made longer for a handler that is saving. Returns those that are still there. */
export async function awaitSaves<T extends Target>(asked: T[], graceMs: number, kernel: Kernel): Promise<T[]> {
  const deadline = kernel.nowMs() + LONGEST_SAVE_MS;
  const handlersIn = (some: T[]): number[] => some.map(({ pid }) => pid).filter(catchesTerm);
  for (let living = asked; ; ) {
    const before = await readWritten(handlersIn(living)).catch(() => new Map());
    living = await awaitExits(living, graceMs, kernel);
    const pids = kernel.nowMs() < deadline ? handlersIn(living) : [];
    if (pids.length === 0 || !(await isAnySaving(pids, before).catch(() => false))) return living;
  }
}
