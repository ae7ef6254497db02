import { sumOf } from '../../core/lists.ts';
import { signalAll } from '../../process/end/signal.ts';
import { terminateAll } from '../../process/end/terminate.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { isUnderNohup } from '../../process/nohup.ts';
import { processTable } from '../../process/table.ts';
import { Keeper } from './keeper.ts';
import { hasMarker } from './marker.ts';
import { findMembers, type JobGroup, withDescendants } from './membership.ts';
import { endGroup, GRACE_MS, isTimeout } from './reap.ts';

const PAUSE_ROUNDS = 5;
/** On TERM these remove a half-written target or a lock, and then die of it. After KILL, make takes the stump for built. */
const TIDY_ON_TERM = ['make', 'gmake', 'gnumake', 'git'];

/** What a job has put under `nohup` outlives an emergency stop, if it holds less than this share of the job. */
const SPARED_SHARE = 0.1;

/** A sandbox may forbid a look at processes, and the job must run all the same. */
export function tryLook<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** The processes of one job. */
export class JobTree {
  readonly group: JobGroup;
  private readonly strangers = new Set<string>();
  private keeper?: Keeper;
  private paused: ProcessFacts[] = [];
  private stopping?: Promise<void>;

  constructor(group: JobGroup) {
    this.group = group;
  }

  /** Empty when the process table cannot be read. */
  look(table = tryLook(() => processTable.list()) ?? []): ProcessFacts[] {
    const { group, tree } = findMembers(this.group, table, (row) => this.isMarked(row));
    if (this.isShared && table.length > 0) this.group.known = group.map(({ instanceId }) => instanceId);
    return tree;
  }

  /** Whether a pause would make it fail: the far end of a connection does not wait, and nor does `timeout`. */
  async hasDeadline(): Promise<boolean> {
    const table = tryLook(() => processTable.list()) ?? [];
    const tree = this.look(table);
    // As in `timeout 60 mac-pressure run`.
    const callers = table.filter(({ pid }) => tree.some(({ ppid }) => ppid === pid));
    if ([...callers, ...tree].some(isTimeout)) return true;
    try {
      const io = await processTable.readIo(tree.map(({ pid }) => pid));
      return [...io.values()].some(({ sockets }) => sockets.length > 0);
    } catch {
      return true;
    }
  }

  pause(): void {
    // Again, for whatever was forked between the look and the signal.
    for (let round = 0; round < PAUSE_ROUNDS; round++) {
      const awake = this.look().filter((row) => !this.paused.some((it) => it.identity === row.identity));
      if (awake.length === 0) return;
      this.paused.push(...awake);
      this.tellKeeper();
      signalAll(awake, 'SIGSTOP');
    }
  }

  resume(): void {
    if (this.paused.length === 0) return;
    // Children first, so that no parent takes a child for stopped. The look finds one that stopped inside an exec.
    const tree = this.look();
    const outside = this.paused.filter((it) => !tree.some((row) => row.instanceId === it.instanceId));
    signalAll([...tree, ...outside].reverse(), 'SIGCONT');
    this.paused = [];
    this.tellKeeper();
  }

  /** What the job has started under `nohup`, and is too small to be why it is stopped. */
  spared(): ProcessFacts[] {
    const tree = this.look();
    const first = tree.find(({ instanceId }) => instanceId === this.group.leader?.instanceId);
    if (!first || isUnderNohup(first.pid)) return [];
    const bytesOf = (rows: ProcessFacts[]): number => sumOf(rows, ({ memoryBytes }) => memoryBytes);
    const detached = withDescendants(
      tree.filter(({ pid }) => isUnderNohup(pid)),
      tree,
    );
    return bytesOf(detached) < SPARED_SHARE * bytesOf(tree) ? detached : [];
  }

  /** Ends the tree, but for `spared()`. Given the signal that interrupted us, it passes that on, and spares what has detached. */
  stop(request?: NodeJS.Signals): void {
    if (this.stopping) return;
    if (request && this.group.leader) {
      this.resume();
      this.stopping = endGroup(this.group, request);
      return;
    }
    const seen = new Set<string>();
    const spared = new Set(this.spared().map(({ instanceId }) => instanceId));
    // A member in another group no longer hangs below the job once its parent has ended.
    const look = (): ProcessFacts[] => {
      const table = tryLook(() => processTable.list()) ?? [];
      for (const { instanceId } of this.look(table)) seen.add(instanceId);
      const staying = withDescendants(
        table.filter(({ instanceId }) => spared.has(instanceId)),
        table,
      );
      return table.filter((row) => seen.has(row.instanceId) && !row.zombie && !staying.includes(row));
    };
    // The caller of `run` reads the first process's own status. On TERM it might exit with 0, and pass for a success.
    const leader = look().filter(
      ({ instanceId, name }) => instanceId === this.group.leader?.instanceId && !TIDY_ON_TERM.includes(name),
    );
    if (this.isShared) signalAll(leader, 'SIGKILL');
    this.stopping = terminateAll(look, GRACE_MS);
  }

  /** Once the first process has ended. What it left in the background lives on, and is not left paused. */
  async release(): Promise<void> {
    await this.stopping;
    this.resume();
    await this.keeper?.dismiss();
  }

  tellKeeper(): void {
    this.keeper ??= new Keeper();
    const paused = this.paused.map(({ pid, identity }) => ({ pid, identity }));
    this.keeper.entrust({ group: this.isShared ? undefined : this.group, paused });
  }

  /** The job of a `run`, which is its caller's child and not ours. */
  private get isShared(): boolean {
    return this.group.sharedPgid !== undefined;
  }

  private isMarked({ pid, identity }: ProcessFacts): boolean {
    if (this.strangers.has(identity)) return false;
    if (hasMarker(pid, this.group.marker)) return true;
    this.strangers.add(identity);
    return false;
  }
}
