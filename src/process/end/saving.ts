// KILL in the middle of a save would leave a stump where the last checkpoint was.

import { MINUTE_MS } from '../../core/units.ts';
import { processTable, tryListProcesses } from '../table.ts';
import { type AwaitEnd, awaitExits } from './terminate.ts';
import type { Target } from './verify.ts';

export const LONGEST_SAVE_MS = MINUTE_MS;
/** In one grace period: more than a runtime writes to wake itself. */
const SAVING_BYTES = 128;

async function readWritten(pids: number[]): Promise<Map<number, number>> {
  const counters = await processTable.readIoBytes(pids).catch(() => []);
  return new Map([...counters].map(([pid, { written, bytes }]) => [pid, written ?? bytes]));
}

/** What a save may go through: files, connections and children. A shell's `sleep` is none. */
async function readChannels(pids: number[]): Promise<string[]> {
  if (pids.length === 0) return [];
  const files = await processTable.readOpenFiles(pids).catch(() => []);
  const io = await processTable.readIo(pids).catch(() => []);
  const children = tryListProcesses().filter(({ ppid, name }) => pids.includes(ppid) && name !== 'sleep');
  return [
    ...files.map(({ pid, path }) => `${pid} ${path}`),
    ...[...io].flatMap(([pid, { sockets }]) => sockets.map(({ port, peerPort }) => `${pid} ${port} ${peerPort}`)),
    ...children.map(({ instanceId }) => instanceId),
  ];
}

/**
 * Gives the wait after TERM, which is longer for a target that goes on writing, or has opened a channel since.
 * Call it before the signal.
 */
export async function prepareForSaves(targets: Target[]): Promise<AwaitEnd> {
  const hearing = targets.map(({ pid }) => pid).filter((pid) => !processTable.ignoresSignal(pid, 'SIGTERM'));
  const earlier = await readChannels(hearing);
  const pidsIn = (some: Target[]): number[] => hearing.filter((pid) => some.some((one) => one.pid === pid));

  async function isAnySaving(pids: number[], before: Map<number, number>): Promise<boolean> {
    const [channels, now] = await Promise.all([readChannels(pids), readWritten(pids)]);
    return (
      channels.some((one) => !earlier.includes(one)) ||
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
