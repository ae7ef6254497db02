// KILL in the middle of a save would leave a stump where the last checkpoint was. So it comes only once the target and
// those below it have gone still, or the machine cannot afford the wait.

import { tryLook } from '../../core/errors.ts';
import { lostFrom, sumOf } from '../../core/lists.ts';
import { MINUTE_MS, MiB, SECOND_MS } from '../../core/units.ts';
import type { ProcessFacts } from '../facts.ts';
import { processTable, tryListProcesses } from '../table.ts';
import { ProcessTree } from '../tree.ts';
import type { Kernel } from './kernel.ts';
import { type AwaitEnd, awaitExits } from './terminate.ts';
import type { Target } from './verify.ts';

/** For all that only may be a save, such as a log that is still written. */
export const LONGEST_SAVE_MS = MINUTE_MS;
/** For as long as it writes a file that it has opened since the signal. */
const LONGEST_WRITE_MS = 10 * MINUTE_MS;
/** A handler may first finish a training step or drain its requests, with nothing to show for it. Docker allows 10 s. */
export const QUIET_HANDLER_MS = 12 * SECOND_MS;
/** For a child to begin a save once its parent has gone. */
const SETTLE_MS = 300;
const URGENCY_EVERY_MS = 100;
/** In one grace period: more than a runtime writes to wake itself. */
const SAVING_BYTES = 128;
/** More than a save's buffers. */
const GROWN_BYTES = 8 * MiB;

export interface SaveLimits {
  /** How long a handler may show nothing. */
  quietMs?: number;
  /** Ends the wait. `hasGrown` since the signal; `hasNewFile`: a target has a file open for writing that it had not then. */
  isUrgent?(state: { hasGrown: boolean; hasNewFile: boolean }): boolean;
}

const pidsOf = (some: { pid: number }[]): number[] => some.map(({ pid }) => pid);

function withDescendants(pids: number[]): ProcessFacts[] {
  const table = pids.length > 0 ? tryListProcesses().filter(({ zombie }) => !zombie) : [];
  return new ProcessTree(table).withDescendants(table.filter(({ pid }) => pids.includes(pid)));
}

const readMemory = (pids: number[]): number =>
  sumOf(tryLook(() => processTable.read(pids)) ?? [], ({ memoryBytes }) => memoryBytes);

async function readWritten(pids: number[]): Promise<Map<number, number>> {
  const counters = await processTable.readIoBytes(pids).catch(() => []);
  return new Map([...counters].map(([pid, { written, bytes }]) => [pid, written ?? bytes]));
}

/** Those that have written more than a little since `before`. */
async function readWriters(before: Map<number, number>): Promise<number[]> {
  const now = await readWritten([...before.keys()]);
  return [...now].flatMap(([pid, bytes]) => (bytes - (before.get(pid) ?? bytes) >= SAVING_BYTES ? pid : []));
}

interface Channel {
  pid: number;
  key: string;
}

/** The files that they have open for writing, but for their standard error, which is a log. */
async function readFiles(pids: number[]): Promise<Channel[]> {
  const files = pids.length > 0 ? await processTable.readOpenFiles(pids).catch(() => []) : [];
  const logs = files.flatMap(({ handle, path }) => (handle?.endsWith('/fd/2') ? path : []));
  return files.flatMap(({ pid, path }) => (logs.includes(path) ? [] : { pid, key: `${pid} ${path}` }));
}

/** What else a save may go through: connections and children. A shell's `sleep` is none. */
async function readOtherChannels(pids: number[], family: ProcessFacts[]): Promise<Channel[]> {
  const io = pids.length > 0 ? await processTable.readIo(pids).catch(() => []) : [];
  const children = family.filter(({ ppid, name }) => pids.includes(ppid) && name !== 'sleep');
  return [
    ...[...io].flatMap(([pid, { sockets }]) =>
      sockets.map((one) => ({ pid, key: `${pid} ${one.port} ${one.peerPort}` })),
    ),
    ...children.map(({ ppid, instanceId }) => ({ pid: ppid, key: instanceId })),
  ];
}

class Saves {
  private waitedMs = 0;

  /** `hearing` are the targets that do not ignore TERM. `earlier` are the keys of the channels before the signal. */
  constructor(
    private readonly family: ProcessFacts[],
    private readonly hearing: number[],
    private readonly earlier: Set<string>,
    private readonly limits: SaveLimits,
  ) {}

  readonly awaitEnd: AwaitEnd = async (asked, graceMs, kernel) => {
    if (graceMs === 0) return awaitExits(asked, 0, kernel);
    const left = await this.awaitStillness(asked, graceMs, kernel);
    if (left.length === 0) await this.awaitOrphans(pidsOf(asked), graceMs, kernel);
    return left;
  };

  private isNew = ({ key }: Channel): boolean => !this.earlier.has(key);

  private async awaitStillness<T extends Target>(asked: T[], graceMs: number, kernel: Kernel): Promise<T[]> {
    const { quietMs = 0, isUrgent } = this.limits;
    let family = new ProcessTree(this.family).withDescendants(
      this.family.filter(({ pid }) => pidsOf(asked).includes(pid)),
    );
    const firstBytes = readMemory(pidsOf(family));
    let hasNewFile = false;
    const mustEnd = (): boolean =>
      !!isUrgent?.({ hasGrown: readMemory(pidsOf(family)) - firstBytes >= GROWN_BYTES, hasNewFile });

    for (let living = asked, period = 1; ; period++) {
      const [written, heldBytes] = [await readWritten(pidsOf(family)), readMemory(pidsOf(family))];
      const endsAt = kernel.nowMs() + graceMs;
      do living = await awaitExits(living, period > 1 && isUrgent ? URGENCY_EVERY_MS : graceMs, kernel);
      while (living.length > 0 && kernel.nowMs() < endsAt && !mustEnd());
      if (living.length === 0) return living;

      family = withDescendants(pidsOf(living));
      const handlers = this.hearing.filter((pid) => pidsOf(living).includes(pid));
      const files = await readFiles(pidsOf(family));
      const newFiles = files.filter(this.isNew);
      hasNewFile = newFiles.some(({ pid }) => pidsOf(living).includes(pid));
      if (mustEnd()) return living;

      const writers = await readWriters(written);
      const writesTo = (some: Channel[]): boolean => some.some(({ pid }) => writers.includes(pid));
      const opened = [...newFiles, ...(await readOtherChannels(handlers, family)).filter(this.isNew)];
      // A leak logs too. What has not heard the signal is only at its usual work, unless that is writing a file.
      const isSteady = readMemory(pidsOf(family)) - heldBytes < GROWN_BYTES;
      const maySave =
        opened.some(({ pid }) => handlers.includes(pid)) ||
        writesTo(newFiles) ||
        (isSteady && (writesTo(files) || handlers.some((pid) => writers.includes(pid)))) ||
        (handlers.length > 0 && period * graceMs < quietMs);
      const isSaving = writesTo(newFiles.filter(({ pid }) => pidsOf(this.family).includes(pid)));
      if (!maySave || this.hasWaited(graceMs, isSaving ? LONGEST_WRITE_MS : LONGEST_SAVE_MS)) return living;
    }
  }

  /** A child may save on its parent's word, or at the end of its input. Its own TERM comes next, and would cut that short. */
  private async awaitOrphans(gone: number[], graceMs: number, kernel: Kernel): Promise<void> {
    const tops = this.family.filter(({ pid }) => gone.includes(pid));
    let orphans = await awaitExits(
      lostFrom(new ProcessTree(this.family).withDescendants(tops), tops),
      SETTLE_MS,
      kernel,
    );
    const begun = (await readFiles(pidsOf(orphans))).filter(this.isNew);
    for (let open = begun; open.length > 0; ) {
      orphans = orphans.filter(({ pid }) => pidsOf(open).includes(pid));
      const written = await readWritten(pidsOf(orphans));
      orphans = await awaitExits(orphans, graceMs, kernel);
      const isOver =
        this.hasWaited(graceMs, LONGEST_SAVE_MS) || this.limits.isUrgent?.({ hasGrown: true, hasNewFile: true });
      const writers = isOver ? [] : await readWriters(written);
      open = (await readFiles(writers)).filter(({ key }) => begun.some((one) => one.key === key));
    }
  }

  /** All waits share their limit, however deep the tree is. */
  private hasWaited(furtherMs: number, limitMs: number): boolean {
    this.waitedMs += furtherMs;
    return this.waitedMs > limitMs;
  }
}

/** Gives the wait after the signal, in periods of the grace. Call it before the signal. */
export async function prepareForSaves(targets: Target[], limits: SaveLimits = {}): Promise<AwaitEnd> {
  const family = withDescendants(pidsOf(targets));
  const hearing = pidsOf(targets).filter((pid) => !processTable.ignoresSignal(pid, 'SIGTERM'));
  const channels = [...(await readFiles(pidsOf(family))), ...(await readOtherChannels(hearing, family))];
  return new Saves(family, hearing, new Set(channels.map(({ key }) => key)), limits).awaitEnd;
}
