// One command that the brake has in hand.

import { setTimeout as sleep } from 'node:timers/promises';
import { Pauser, remembering } from '../../admission/job/pauser.ts';
import { signalForTrap, tidiesOnTerm } from '../../admission/job/programs.ts';
import { GRACE_MS } from '../../admission/job/reap.ts';
import { Cadence } from '../../core/cadence.ts';
import { largest } from '../../core/lists.ts';
import { SECOND_MS } from '../../core/units.ts';
import { signalAll } from '../../process/end/signal.ts';
import type { Target } from '../../process/end/verify.ts';
import { instanceIdOf, type ProcessFacts } from '../../process/facts.ts';
import { processTable, tryListProcesses } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import type { WatchedProcess } from '../../signals/observation.ts';
import type { AgentCommand } from '../commands.ts';

const CHECK_EVERY_MS = 2 * SECOND_MS;
/** After twice this without a check the monitor is taken to be frozen, and all is resumed. */
const PATIENCE_SECONDS = 15;

const idsOf = (processes: WatchedProcess[]): Set<string> =>
  new Set(processes.map(({ reading }) => instanceIdOf(reading.identity)));

export class PausedCommand {
  private readonly checks = new Cadence();
  private heldBytes?: number;
  private readonly pauser = new Pauser(() => this.treeOf(idsOf(this.command.members)), {
    patienceSeconds: PATIENCE_SECONDS,
  });

  /** Both are kept up to date by the brake. `all` is every process at the look that found the command. */
  constructor(
    public command: AgentCommand,
    public all: WatchedProcess[],
  ) {}

  get paused(): Target[] {
    return this.pauser.paused;
  }

  holds({ reading }: WatchedProcess): boolean {
    return this.paused.some(({ identity }) => identity === reading.identity);
  }

  pause(): void {
    this.pauser.pause(this.command.members.map(({ reading }) => reading));
    this.checks.mark(Date.now());
    this.heldBytes = undefined;
  }

  /** With shared pages counted once. That is slow to read, and does not change during a pause. */
  readHeldBytes(): number {
    this.heldBytes ??= processTable.readUsage(this.treeOf(idsOf(this.command.members)), true).bytes;
    return this.heldBytes;
  }

  /** Whether somebody has asked it to end, which it cannot do while it is paused, or has resumed it. */
  wasSignalled(now: number): boolean {
    if (!this.checks.take(now, CHECK_EVERY_MS)) return false;
    this.pauser.tellReaper();
    const tree = this.treeOf(idsOf(this.command.members));
    const { hasEndPending, stoppedPids } = processTable.readUsage(tree, false);
    return hasEndPending || !stoppedPids.includes(largest(tree, ({ memoryBytes }) => memoryBytes)?.pid ?? 0);
  }

  async runFor(ms: number, isWanted: () => boolean): Promise<void> {
    this.pauser.resume();
    await sleep(ms);
    if (isWanted()) this.pause();
  }

  /** What may still be growing gets KILL after `withinMs`. The shells and makes above it have longer to tidy up. */
  async end(victims: WatchedProcess[], withinMs: number): Promise<void> {
    const look = remembering((table, doomed) => this.treeOf(doomed, table), idsOf(victims));
    // What a trap starts in order to tidy up is not among these.
    const growers = new Set(look().flatMap((row) => (tidiesOnTerm(row) ? [] : row.instanceId)));
    const killGrowers = (): void => {
      const tree = look();
      const pids = tree.flatMap(({ pid, instanceId }) => (growers.has(instanceId) ? pid : []));
      // A runner may have replaced the workers that died of TERM.
      const isGrower = (row: ProcessFacts): boolean =>
        pids.includes(row.pid) || (pids.includes(row.ppid) && !tidiesOnTerm(row));
      signalAll(tree.filter(isGrower), 'SIGKILL');
    };
    const ending = this.pauser.end(look, GRACE_MS, (row) => signalForTrap(row, false));
    const timer = setTimeout(killGrowers, Math.min(GRACE_MS, withinMs));
    await ending.finally(() => clearTimeout(timer));
    await this.release();
  }

  release(): Promise<void> {
    return this.pauser.release();
  }

  /** These as they are now, with what they have started since the last look. */
  private treeOf(ids: Set<string>, table = tryListProcesses().filter(({ zombie }) => !zombie)): ProcessFacts[] {
    const judged = idsOf(this.all);
    const family = new ProcessTree(table);
    const isMember = ({ instanceId }: ProcessFacts): boolean => ids.has(instanceId);
    const known = family.parentsFirst(table.filter(isMember));
    return family.withDescendants(known, (row) => isMember(row) || !judged.has(row.instanceId));
  }
}
