// Pauses, resumes and ends one tree of processes, for `run`, `batch` and the brake. Nothing stays paused if we die.

import type { DeadManSwitch } from '../../process/dead-man-switch.ts';
import { signalAll } from '../../process/end/signal.ts';
import { awaitExits, terminateAll } from '../../process/end/terminate.ts';
import type { Target } from '../../process/end/verify.ts';
import { instanceIdOf, type ProcessFacts } from '../../process/facts.ts';
import { tryListProcesses } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import { stopsWithChild } from '../../programs/catalogue.ts';
import type { JobGroup } from './membership.ts';
import { type Cleanup, startReaper } from './reap.ts';

const PAUSE_ROUNDS = 5;

interface PauserOptions {
  /** A group that must not outlive this process. */
  endsWithUs?: JobGroup;
  resumeAfter?: Cleanup['resumeAfter'];
  /** After twice this without `tellReaper`, the reaper acts as if we had died. */
  patienceSeconds?: number;
}

/**
 * A look at a tree that is being ended, parents first. It keeps all that `find` has ever given, since a child no longer
 * hangs below its parent once that has gone.
 */
export function remembering(
  find: (table: ProcessFacts[], seen: Set<string>) => ProcessFacts[],
  seen = new Set<string>(),
): () => ProcessFacts[] {
  return () => {
    const table = tryListProcesses().filter(({ zombie }) => !zombie);
    for (const { instanceId } of find(table, seen)) seen.add(instanceId);
    return new ProcessTree(table).parentsFirst(table.filter(({ instanceId }) => seen.has(instanceId)));
  };
}

/** Such a process may not be paused: its parent would stay stopped, and may be root's or a prompt's job. */
export const wouldStopParent = ({ ppid }: { ppid?: number }, table: { pid: number; name: string }[]): boolean =>
  table.some(({ pid, name }) => pid === ppid && stopsWithChild(name));

export class Pauser {
  paused: Target[] = [];
  private reaper?: DeadManSwitch;

  /** `look` gives the tree as it is now, parents first. */
  constructor(
    private readonly look: () => Target[],
    private readonly options: PauserOptions = {},
  ) {}

  /** Those that are `known` are paused before the first look, which takes a while. */
  pause(known: Target[] = []): void {
    this.stopAwake(known);
    // Again, for whatever was forked between the look and the signal.
    for (let round = 0; round < PAUSE_ROUNDS; round++) if (!this.stopAwake(this.look())) return;
  }

  resume(): void {
    if (this.paused.length === 0) return;
    // Children first, so that no parent takes a child for stopped. The look finds one that stopped inside an exec.
    const tree = this.look();
    const seen = new Set(tree.map(({ identity }) => instanceIdOf(identity)));
    const outside = this.paused.filter(({ identity }) => !seen.has(instanceIdOf(identity)));
    signalAll([...tree, ...outside].reverse(), 'SIGCONT');
    this.paused = [];
    this.tellReaper();
  }

  /** Ends what `victims` lists, and resumes the rest. Those for which `signalOf` has no signal get TERM. */
  async end<One extends Target>(
    victims: () => One[],
    graceMs: number,
    signalOf: (one: One) => NodeJS.Signals | undefined,
  ): Promise<void> {
    // All at once, as by Ctrl-C: a trap waits for the script's step, and a parent that tidies up for its paused children.
    const asked = victims();
    signalAll(asked, (one) => signalOf(one) ?? 'SIGTERM');
    this.resume();
    await awaitExits(asked, graceMs);
    await terminateAll(victims, 0);
  }

  async release(): Promise<void> {
    this.resume();
    await this.reaper?.disarm();
  }

  /** For what is to stay paused until somebody ends it. */
  async leavePaused(): Promise<void> {
    this.paused = [];
    await this.release();
  }

  /** Tells the reaper what to put right if we die now. */
  tellReaper(): void {
    const cleanup: Cleanup = {
      group: this.options.endsWithUs,
      paused: this.paused,
      resumeAfter: this.options.resumeAfter,
    };
    if (!this.reaper?.isArmed) this.reaper = startReaper(this.options.patienceSeconds);
    this.reaper.send(JSON.stringify(cleanup));
  }

  /** Returns whether any was awake. */
  private stopAwake(tree: Target[]): boolean {
    const asleep = new Set(this.paused.map(({ identity }) => identity));
    const awake = tree.filter(({ identity }) => !asleep.has(identity)).map(({ pid, identity }) => ({ pid, identity }));
    if (awake.length === 0) return false;
    this.paused.push(...awake);
    this.tellReaper();
    signalAll(awake, 'SIGSTOP');
    return true;
  }
}
