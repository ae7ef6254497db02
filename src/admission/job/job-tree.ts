import { setTimeout as sleep } from 'node:timers/promises';
import { signalAll } from '../../process/end/signal.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { processTable, tryListProcesses } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import type { Home } from '../../store/home.ts';
import { readSilences } from '../../store/light/silences.ts';
import { IdleForks } from './idle-forks.ts';
import { hasMarker } from './marker.ts';
import { findMembers, type JobGroup } from './membership.ts';
import { Pauser, remembering, wouldStopParent } from './pauser.ts';
import { isShell, isTimeout } from './programs.ts';
import { endGroup, TIDY_MS } from './reap.ts';
import { bytesIn, RecentGains } from './recent-gains.ts';
import {
  findSparing,
  instancesOf,
  isForkOfGrower,
  isStep,
  type Limit,
  type Sparing,
  withoutBranches,
} from './spared.ts';
import { type Shortage, stopTree } from './stop.ts';

const POLL_MS = 500;

/**
 * Whether a shell has made this process group for a job, as one does after `set -m`. It would take a pause for Ctrl-Z and
 * run its next command, and when it ends the kernel hangs up on a paused group.
 */
function isUnderJobControl(pgid: number | undefined, table: ProcessFacts[]): boolean {
  const parents = new Set(table.flatMap((row) => (row.pgid === pgid ? row.ppid : [])));
  return table.some((row) => parents.has(row.pid) && row.pgid !== pgid && isShell(row));
}

const callersOf = (tree: ProcessFacts[], table: ProcessFacts[]): ProcessFacts[] =>
  table.filter(({ pid }) => tree.some(({ ppid }) => ppid === pid));

/** Finds, pauses and stops the processes of one job, whoever started it. */
export class JobTree {
  /** The identities that are known to lack the job's marker. */
  private readonly strangers = new Set<string>();
  private readonly gains = new RecentGains();
  protected readonly pauser: Pauser;
  /** The first process, as it was last seen. */
  private first?: ProcessFacts;
  /** The instance ids of the job's steps at each stop at the floor. Those that outlive it stay the job's. */
  private readonly left = new Set<string>();
  /** The most that they have held since the last stop. */
  private leftPeak?: { bytes: number; at: number };
  private readonly forks = new IdleForks();
  private stopping?: Promise<void>;
  private interruptedBy?: NodeJS.Signals;

  constructor(
    readonly group: JobGroup,
    private readonly home: Home,
  ) {
    group.homeRoot = home.root;
    this.pauser = new Pauser(() => this.look(), { endsWithUs: this.isShared ? undefined : group });
  }

  /** The job's processes, parents first. Empty when the process table cannot be read. */
  look(table = tryListProcesses()): ProcessFacts[] {
    const { group, tree } = findMembers(this.group, table, (row) => this.isMarked(row));
    if (this.isShared && table.length > 0) this.group.known = group.map(({ instanceId }) => instanceId);
    this.first = tree.find(({ instanceId }) => instanceId === this.group.leader?.instanceId) ?? this.first;
    if (this.left.size === 0) return tree;
    const family = new ProcessTree(table);
    return family.parentsFirst([...new Set([...tree, ...this.leftRunning(table)])]);
  }

  /** What a stop at the floor has left running, but for what is meant to outlive the job. */
  leftRunning(table?: ProcessFacts[]): ProcessFacts[] {
    const living = this.left.size === 0 ? [] : (table ?? tryListProcesses()).filter(({ zombie }) => !zombie);
    return new ProcessTree(living).withDescendants(living.filter(({ instanceId }) => this.left.has(instanceId)));
  }

  /** A look that also notes which processes grow. */
  watch(table: ProcessFacts[], shortBytes?: number): ProcessFacts[] {
    const tree = this.look(table);
    this.gains.see(tree, shortBytes);
    return tree;
  }

  /** The far end of a connection does not wait, nor does `timeout` or a database's other user, and some callers act on a pause. */
  async failsIfPaused(): Promise<boolean> {
    const table = tryListProcesses();
    const tree = this.look(table);
    // As in `timeout 60 mac-pressure run`.
    if ([...callersOf(tree, table), ...tree].some(isTimeout) || !this.mayHold(false, table)) return true;
    if (processTable.listLockHolders?.().some((holder) => tree.some(({ pid }) => pid === holder))) return true;
    try {
      const io = await processTable.readIo(tree.map(({ pid }) => pid));
      return [...io.values()].some(({ sockets }) => sockets.length > 0);
    } catch {
      return true;
    }
  }

  pause(): void {
    this.pauser.pause();
  }

  resume(): void {
    this.pauser.resume();
  }

  /** What a stop would leave running. */
  findSparing(at?: Limit): Sparing {
    const tree = this.look();
    if (!this.first) return { spared: [], holdsCause: false };
    return findSparing(
      tree,
      this.first,
      this.group,
      readSilences(this.home).kept,
      at && { gains: this.gains, at, isAgain: this.left.size > 0 },
    );
  }

  /** Passes on a signal that interrupted us, waits for the job to tidy up, and ends it. What has detached is spared. */
  interrupt(signal: NodeJS.Signals): void {
    this.interruptedBy = signal;
    if (this.stopping) return;
    this.resume();
    this.stopping = endGroup(this.group, signal);
  }

  /** Ends the tree, but for the spared branches. A stop for memory begins with what grows. */
  stop(branches = this.findSparing().spared, shortage?: Shortage): void {
    const at = shortage?.at;
    const spared = instancesOf(branches);
    if (this.stopping) {
      // It has had its signal, at a deadline or an interrupt.
      if (at === 'floor') signalAll(this.gains.fewestIn(withoutBranches(this.look(), spared)), 'SIGKILL');
      return;
    }
    const members = remembering((table) => this.look(table));
    const tree = members();
    // A driver such as xargs may give up when it loses one worker, and leave the others growing.
    const steps = at === 'floor' ? withoutBranches(tree, instancesOf(branches.filter((one) => !isStep(one)))) : [];
    for (const { instanceId } of steps) this.left.add(instanceId);
    this.forks.note(instancesOf(branches.filter(isForkOfGrower)), tree);
    const look = (): ProcessFacts[] => withoutBranches(members(), spared);
    const first = this.isShared ? this.group.leader?.instanceId : undefined;
    const stopped = stopTree(
      { look, first, pauser: this.pauser, mayHold: (isOutlasted) => this.mayHold(isOutlasted) },
      withoutBranches(tree, spared),
      shortage && { ...shortage, gains: this.gains },
    );
    this.stopping = stopped.then(() => {
      // The job may outlive the step that grew.
      if (at !== 'floor') return;
      this.stopping = undefined;
      this.leftPeak = undefined;
      if (this.interruptedBy) this.interrupt(this.interruptedBy);
    });
  }

  /** Once the first process has ended. What it left in the background lives on, and is not left paused. */
  async release(): Promise<void> {
    await this.stopping;
    await this.pauser.release();
  }

  /**
   * Releases the job once what a stop has left of it has ended, or has not grown for a while, since a server would never
   * end. `nextLook` passes the time in between.
   */
  async watchLeft(nextLook = (): Promise<unknown> => sleep(POLL_MS)): Promise<void> {
    await this.stopping;
    for (let left = this.leftRunning(); left.length > 0 && !this.interruptedBy; left = this.leftRunning()) {
      const [bytes, at] = [bytesIn(left), performance.now()];
      if (!this.leftPeak || bytes > this.leftPeak.bytes) this.leftPeak = { bytes, at };
      if (at - this.leftPeak.at >= TIDY_MS) {
        await this.forks.end(this.home, left);
        break;
      }
      await nextLook();
    }
    await this.release();
  }

  get isEnding(): boolean {
    return !!this.stopping;
  }

  /** Another process started the job, in its own group. Such a job goes on without us. */
  private get isShared(): boolean {
    return this.group.sharedPgid !== undefined;
  }

  /** Job control is harmless while the first process lives, since its group is not hung up on. */
  private mayHold(isOutlasted: boolean, table = tryListProcesses()): boolean {
    if (this.look(table).some((row) => wouldStopParent(row, table))) return false;
    return isOutlasted || !isUnderJobControl(this.group.sharedPgid, table);
  }

  private isMarked({ pid, identity }: ProcessFacts): boolean {
    if (this.strangers.has(identity)) return false;
    if (hasMarker(pid, this.group.marker)) return true;
    this.strangers.add(identity);
    return false;
  }
}
