// KILL in the middle of a save would leave a stump where the last checkpoint was. So it comes only once the target and
// those below it have gone still, or the machine cannot afford the wait.

import { tryLook } from '../../core/errors.ts';
import { MINUTE_MS, MiB, SECOND_MS } from '../../core/units.ts';
import type { ProcessFacts } from '../facts.ts';
import { hasChosenToIgnoreCtrlC } from '../nohup.ts';
import { processTable, tryListProcesses } from '../table.ts';
import { ProcessTree, sumWithoutForks } from '../tree.ts';
import { type Channel, readFiles, readOtherChannels, readWriters, readWritten } from './activity.ts';
import type { Kernel } from './kernel.ts';
import { type AwaitEnd, awaitExits } from './terminate.ts';
import type { Target } from './verify.ts';

/** For all that only may be a save, such as a log that is still written. */
export const LONGEST_SAVE_MS = MINUTE_MS;
/** For as long as it goes on writing a file that it has opened since the signal. */
export const LONGEST_WRITE_MS = 10 * MINUTE_MS;
/** A handler may first finish a training step or drain its requests, with nothing to show for it. Docker allows 10 s. */
export const QUIET_HANDLER_MS = 12 * SECOND_MS;
/** For a child to begin a save once its parent has gone. */
const SETTLE_MS = 300;
const URGENCY_EVERY_MS = 100;
/** More than a save's buffers. */
const GROWN_BYTES = 8 * MiB;

export interface SaveLimits {
  /** How long a handler may show nothing. */
  quietMs?: number;
  /** Ends one target's wait, once it has had its grace. Both figures are since the signal. */
  isUrgent?(state: { grownBytes: number; hasNewFile: boolean }): boolean;
  /** Is given those that are waited for beyond a grace. */
  onWait?(targets: Target[]): void;
}

const pidsOf = (some: { pid: number }[]): number[] => some.map(({ pid }) => pid);
const readTree = (): ProcessTree<ProcessFacts> => new ProcessTree(tryListProcesses().filter(({ zombie }) => !zombie));
const familyIn = (tree: ProcessTree<ProcessFacts>, tops: { pid: number }[]): ProcessFacts[] =>
  tree.withDescendants(tops.flatMap(({ pid }) => tree.get(pid) ?? []));

const readMemory = (some: ProcessFacts[]): number =>
  some.length > 0 ? sumWithoutForks(tryLook(() => processTable.read(pidsOf(some))) ?? []) : 0;

function growthOf(some: ProcessFacts[], firstBytes: number): number {
  const bytes = readMemory(some) - firstBytes;
  return bytes >= GROWN_BYTES ? bytes : 0;
}

/** What one period has shown. A channel is new if it was not open before the signal. */
interface Activity {
  tree: ProcessTree<ProcessFacts>;
  writers: number[];
  files: Channel[];
  newFiles: Channel[];
  newOthers: Channel[];
}

/** One target with all below it, from its signal on. */
class Watch {
  private readonly firstBytes: number;
  /** Those of the last period. Left out during the first, which is its grace. */
  private newFiles?: Channel[];
  /** One of them is being written, or was emptied for that. */
  private hasNewFile = false;

  /** `hears`: it does not ignore TERM. */
  constructor(
    private readonly target: Target,
    public family: ProcessFacts[],
    private readonly hears: boolean,
    private readonly since: number,
    private readonly limits: SaveLimits,
  ) {
    this.firstBytes = sumWithoutForks(family);
  }

  isUrgent(): boolean {
    if (!this.newFiles || !this.limits.isUrgent) return false;
    return this.limits.isUrgent({ grownBytes: growthOf(this.family, this.firstBytes), hasNewFile: this.hasNewFile });
  }

  /** For one that seems urgent: whether it still is, given the files that are open now. */
  isUrgentWith(newFiles: Channel[]): boolean {
    const own = newFiles.filter(({ pid }) => pidsOf(this.family).includes(pid));
    const hasJustOpened = own.some(({ key }) => !this.newFiles?.some((known) => known.key === key));
    if (this.hasNewFile || !hasJustOpened) return true;
    this.hasNewFile = true;
    return this.isUrgent();
  }

  /** At the end of a period: whether it is to get KILL. */
  isDue({ tree, writers, files, newFiles, newOthers }: Activity, now: number): boolean {
    const [{ pid }, before] = [this.target, { bytes: sumWithoutForks(this.family), files: this.newFiles ?? [] }];
    this.family = familyIn(tree, [this.target]);
    const own = (some: Channel[]): Channel[] => some.filter((one) => pidsOf(this.family).includes(one.pid));
    const isWritten = (file: Channel): boolean => writers.includes(file.pid);
    this.newFiles = own(newFiles);
    this.hasNewFile = this.newFiles.some((file) => file.isEmpty || isWritten(file));

    // A log that is rotated does not stay open.
    const isSaving = this.newFiles.some((file) => isWritten(file) && before.files.some(({ key }) => key === file.key));
    const hasOpened = pidsOf([...newFiles, ...newOthers]).includes(pid);
    // A leak prints too.
    const printsSteadily = writers.includes(pid) && sumWithoutForks(this.family) - before.bytes < GROWN_BYTES;
    const maySave = own(files).some(isWritten) || (this.hears && (hasOpened || printsSteadily));
    const quietMs = this.hears ? (this.limits.quietMs ?? 0) : 0;
    const limitMs = isSaving ? LONGEST_WRITE_MS : maySave ? LONGEST_SAVE_MS : quietMs;
    return now - this.since >= limitMs || this.isUrgent();
  }
}

class Saves {
  private readonly watches = new Map<number, Watch>();

  /** All is as it was before the signal. `finishing` may do so alone, and `earlier` are the channels' keys. */
  constructor(
    private readonly tree: ProcessTree<ProcessFacts>,
    private readonly before: { hearing: number[]; finishing: ProcessFacts[]; earlier: Set<string> },
    private readonly limits: SaveLimits,
  ) {}

  readonly awaitEnd: AwaitEnd = async (asked, graceMs, kernel) => {
    if (graceMs === 0) return awaitExits(asked, 0, kernel);
    const watchOf = (target: Target): Watch => this.watchOf(target, kernel.nowMs());
    for (let living = asked; living.length > 0; ) {
      const written = await readWritten(living.flatMap((one) => pidsOf(watchOf(one).family)));
      const endsAt = kernel.nowMs() + graceMs;
      while (living.length > 0 && kernel.nowMs() < endsAt) {
        living = await awaitExits(living, URGENCY_EVERY_MS, kernel);
        const pressed = living.filter((one) => watchOf(one).isUrgent());
        // Its growth may be that of a save which has only just begun.
        const newFiles = (await readFiles(pressed.flatMap((one) => pidsOf(watchOf(one).family)))).filter(this.isNew);
        const urgent = pressed.filter((one) => watchOf(one).isUrgentWith(newFiles));
        if (urgent.length > 0) return urgent;
      }
      if (living.length === 0) break;
      const activity = await this.readActivity(living, written);
      const due = living.filter((one) => watchOf(one).isDue(activity, kernel.nowMs()));
      if (due.length > 0) return due;
      this.limits.onWait?.(living);
    }
    await this.awaitOrphans(asked, graceMs, kernel);
    return [];
  };

  private isNew = ({ key }: Channel): boolean => !this.before.earlier.has(key);

  private watchOf(target: Target, now: number): Watch {
    const hears = this.before.hearing.includes(target.pid);
    const watch =
      this.watches.get(target.pid) ?? new Watch(target, familyIn(this.tree, [target]), hears, now, this.limits);
    this.watches.set(target.pid, watch);
    return watch;
  }

  private async readActivity(living: Target[], written: Map<number, number>): Promise<Activity> {
    const tree = readTree();
    const family = familyIn(tree, living);
    const files = await readFiles(pidsOf(family));
    const newOthers = (await readOtherChannels(pidsOf(living), family)).filter(this.isNew);
    return { tree, writers: await readWriters(written), files, newFiles: files.filter(this.isNew), newOthers };
  }

  /** A child may save on its parent's word, or at the end of its input. Its own TERM comes next, and would cut that short. */
  private async awaitOrphans(gone: Target[], graceMs: number, kernel: Kernel): Promise<void> {
    const since = kernel.nowMs();
    const below = familyIn(this.tree, gone).filter(({ pid }) => !pidsOf(gone).includes(pid));
    let orphans = await awaitExits(below, SETTLE_MS, kernel);
    const firstBytes = readMemory(orphans);
    const isFinishing = ({ pid }: { pid: number }): boolean => pidsOf(this.before.finishing).includes(pid);
    let open = (await readFiles(pidsOf(orphans))).filter(this.isNew);
    while (kernel.nowMs() - since < LONGEST_SAVE_MS) {
      const mayBeQuiet = kernel.nowMs() - since < (this.limits.quietMs ?? 0);
      const savers = orphans.filter((one) => pidsOf(open).includes(one.pid) || (mayBeQuiet && isFinishing(one)));
      if (savers.length === 0) return;
      const written = await readWritten(pidsOf(savers));
      await awaitExits(savers, Math.min(graceMs, SECOND_MS), kernel);
      orphans = await awaitExits(orphans, 0, kernel);
      if (this.limits.isUrgent?.({ grownBytes: growthOf(orphans, firstBytes), hasNewFile: false })) return;
      const keys = new Set((await readFiles(await readWriters(written))).map(({ key }) => key));
      open = open.filter(({ key }) => keys.has(key));
    }
  }
}

/** Gives the wait after the signal, in periods of the grace. Call it before the signal. */
export async function prepareForSaves(targets: Target[], limits: SaveLimits = {}): Promise<AwaitEnd> {
  if (targets.length === 0) return awaitExits;
  const tree = readTree();
  const family = familyIn(tree, targets);
  const hearing = pidsOf(targets).filter((pid) => !processTable.ignoresSignal(pid, 'SIGTERM'));
  const channels = [...(await readFiles(pidsOf(family))), ...(await readOtherChannels(pidsOf(targets), family))];
  const finishing = family.filter(({ pid, ppid }) => hasChosenToIgnoreCtrlC(pid, ppid));
  return new Saves(tree, { hearing, finishing, earlier: new Set(channels.map(({ key }) => key)) }, limits).awaitEnd;
}
