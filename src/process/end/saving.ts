// KILL in the middle of a save would leave a stump where the last checkpoint was.

import { tryLook } from '../../core/errors.ts';
import { sumOf } from '../../core/lists.ts';
import { MINUTE_MS, MiB, SECOND_MS } from '../../core/units.ts';
import { processTable, tryListProcesses } from '../table.ts';
import { type AwaitEnd, awaitExits } from './terminate.ts';
import type { Target } from './verify.ts';

export const LONGEST_SAVE_MS = MINUTE_MS;
/** A handler may first finish a training step or drain its requests, with nothing to show for it. Docker allows 10 s. */
export const QUIET_HANDLER_MS = 12 * SECOND_MS;
/** In one grace period: more than a runtime writes to wake itself. */
const SAVING_BYTES = 128;
/** In one grace period: more than a save's buffers. */
const GROWN_BYTES = 8 * MiB;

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

function readMemory(pids: number[]): number {
  return sumOf(pids.length > 0 ? (tryLook(() => processTable.read(pids)) ?? []) : [], ({ memoryBytes }) => memoryBytes);
}

/**
 * Gives the wait after TERM, which is longer for a target that goes on writing, or has opened a channel since, unless it
 * also goes on growing. One that does not grow has `quietMs` to begin. All waits share one minute. Call it before the signal.
 */
export async function prepareForSaves(targets: Target[], quietMs = 0): Promise<AwaitEnd> {
  const hearing = targets.map(({ pid }) => pid).filter((pid) => !processTable.ignoresSignal(pid, 'SIGTERM'));
  const earlier = await readChannels(hearing);
  const pidsIn = (some: Target[]): number[] => hearing.filter((pid) => some.some((one) => one.pid === pid));
  let spareMs = LONGEST_SAVE_MS;

  return async (asked, graceMs, kernel) => {
    let hadGrown = false;
    for (let living = asked, waitedMs = graceMs; ; spareMs -= graceMs, waitedMs += graceMs) {
      const [written, heldBytes] = [await readWritten(pidsIn(living)), readMemory(pidsIn(living))];
      living = await awaitExits(living, graceMs, kernel);
      const pids = spareMs > 0 && graceMs > 0 ? pidsIn(living) : [];
      if (pids.length === 0) return living;
      const hasOpened = (await readChannels(pids)).some((one) => !earlier.includes(one));
      const writes = [...(await readWritten(pids))].some(
        ([pid, bytes]) => bytes - (written.get(pid) ?? bytes) >= SAVING_BYTES,
      );
      const hasGrown = readMemory(pids) - heldBytes >= GROWN_BYTES;
      // A save may begin with a copy of its data.
      if (hasGrown ? hadGrown || !hasOpened : !hasOpened && !writes && waitedMs >= quietMs) return living;
      hadGrown ||= hasGrown;
    }
  };
}
