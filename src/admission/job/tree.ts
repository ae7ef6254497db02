import type { ProcessFacts } from '../../host/process/facts.ts';
import { signalAll } from '../../kill/signal.ts';
import { listProcessTable, type TableRow } from '../../probe/process-table.ts';
import { type Keeper, startKeeper } from './keeper.ts';
import { hasMarker } from './marker.ts';
import { findMembers, type JobGroup } from './membership.ts';
import { endAll, endGroup } from './reap.ts';

const PAUSE_ROUNDS = 5;
/** On TERM these remove a half-written target or a lock, and then die of it. After KILL, make takes the stump for built. */
const TIDY_ON_TERM = ['make', 'gmake', 'gnumake', 'git'];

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
  look(table = tryLook(listProcessTable) ?? []): TableRow[] {
    const { group, tree } = findMembers(this.group, table, (row) => this.isMarked(row));
    if (this.isShared && table.length > 0) this.group.known = group.map(({ birth }) => birth);
    return tree;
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
    const outside = this.paused.filter((it) => !tree.some((row) => row.birth === it.birth));
    signalAll([...tree, ...outside].reverse(), 'SIGCONT');
    this.paused = [];
    this.tellKeeper();
  }

  /** Ends the whole tree. Given the signal that interrupted us, it passes that on, and spares what has detached. */
  stop(request?: NodeJS.Signals): void {
    if (this.stopping) return;
    if (request && this.group.leader) {
      this.resume();
      this.stopping = endGroup(this.group, request);
      return;
    }
    const seen = new Set<string>();
    // A member in another group no longer hangs below the job once its parent has ended.
    const look = (): TableRow[] => {
      const table = tryLook(listProcessTable) ?? [];
      for (const { birth } of this.look(table)) seen.add(birth);
      return table.filter((row) => seen.has(row.birth) && !row.zombie);
    };
    // The caller of `run` reads the first process's own status. On TERM it might exit with 0, and pass for a success.
    const leader = look().filter(
      ({ birth, name }) => birth === this.group.leader?.birth && !TIDY_ON_TERM.includes(name),
    );
    if (this.isShared) signalAll(leader, 'SIGKILL');
    this.stopping = endAll(look);
  }

  /** Once the first process has ended. What it left in the background lives on, and is not left paused. */
  async release(): Promise<void> {
    await this.stopping;
    this.resume();
    await this.keeper?.dismiss();
  }

  tellKeeper(): void {
    this.keeper ??= startKeeper();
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
