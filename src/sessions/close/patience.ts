// What happens between TERM and KILL, so that no save, trap or exit hook is cut short that leaving would have let run.
// A parent has its TERM first. Many pass it on, and one signal to all at once would reach their servers twice.

import { tryLook } from '../../core/errors.ts';
import { lostFrom } from '../../core/lists.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { type Kernel, realKernel } from '../../process/end/kernel.ts';
import { prepareForSaves, QUIET_HANDLER_MS } from '../../process/end/saving.ts';
import { signalAll } from '../../process/end/signal.ts';
import { type AwaitEnd, awaitAll, awaitExits, terminate } from '../../process/end/terminate.ts';
import type { Target } from '../../process/end/verify.ts';
import { hasShellMovedOn, Pipes } from '../../process/pipes.ts';
import { processTable } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import { findProgram, onlyStartsOthers } from '../../programs/catalogue.ts';
import { hasStepsAfter, mayPoll, mayWaitForJobs } from '../../programs/shell/next-steps.ts';
import { argvOf, readRunningScript } from '../../programs/shell/running-script.ts';
import { mayAct } from '../../programs/shell/traps.ts';
import { hasMoreToDo } from '../../signals/disposable.ts';
import { drain } from './later-stages.ts';

/** For a wrapper to pass TERM on. A second one, once the trap has begun, would run that again. */
const PASS_ON_MS = SECOND_MS / 2;
/** For a server that has heard TERM to show that it saves. */
const SAVE_BEGINS_MS = 5 * SECOND_MS;
/** A client bounds each of its hooks, by default to this at most. */
const HOOKS_MS = 10 * MINUTE_MS;
/** For a client to start its next hook, or to leave. */
const AFTER_HOOK_MS = 2 * SECOND_MS;

/** Make passes TERM on too. */
const onlyPassesOn = ({ name, tool }: ProcessReading): boolean =>
  onlyStartsOthers(name, tool) || !!findProgram(name)?.tidiesOnTerm;

const handles = ({ pid }: ProcessReading, signal: 'SIGTERM' | 'SIGINT'): boolean =>
  processTable.mayHandleSignal(pid, signal);

const hasTrap = ({ kind, pid }: ProcessReading): boolean =>
  kind === 'shell' && readRunningScript(pid).traps.onTerm !== 'dies';

/** Of one that handles TERM: for how long a server below it may be acting on its word, with nothing to show for that. */
function msToHearFrom(parent: ProcessReading): number {
  if (parent.kind !== 'shell') return parent.kind === 'agent' || onlyPassesOn(parent) ? 0 : QUIET_HANDLER_MS;
  const { kills, tidiesOnTerm } = readRunningScript(parent.pid).traps;
  return kills ? Number.POSITIVE_INFINITY : tidiesOnTerm ? QUIET_HANDLER_MS : 0;
}

/** One that waits or polls gets to its trap by itself. */
function mayReachTrap({ pid }: ProcessReading): boolean {
  const { text } = readRunningScript(pid);
  return mayWaitForJobs(text) || mayPoll(text);
}

/** Waits for processes that have had their TERM. */
export class Patience {
  private readonly tree: ProcessTree<ProcessReading>;
  private readonly pipes: Pipes<ProcessReading>;
  private readonly earlier = new Set(tryLook(() => processTable.list())?.map(({ pid }) => pid));
  private readonly handlers: ProcessReading[];
  private readonly quietMs: Map<ProcessReading, number>;
  private readonly freed = new Set<ProcessReading>();

  /** Call it before any signal. `all` are being ended. Among them, `stages` finish when their input ends. */
  static async for(all: ProcessReading[], stages: ProcessReading[] = [], kernel = realKernel): Promise<Patience> {
    return new Patience(all, stages, kernel, await prepareForSaves(all));
  }

  private constructor(
    private readonly all: ProcessReading[],
    private readonly stages: ProcessReading[],
    private readonly kernel: Kernel,
    private readonly awaitSaves: AwaitEnd,
  ) {
    this.tree = new ProcessTree(all);
    this.pipes = new Pipes(all);
    this.handlers = all.filter((one) => handles(one, 'SIGTERM'));
    this.quietMs = new Map(this.handlers.map((one) => [one, msToHearFrom(one)]));
  }

  /** Returns those that are to get KILL. */
  readonly awaitEnd = async <T extends Target>(targets: T[], graceMs: number): Promise<T[]> => {
    const asked = this.all.filter((one) => targets.some(({ pid }) => pid === one.pid));
    const left = await Promise.all(asked.map(async (one) => ((await this.outstays(one, graceMs)) ? one.pid : 0)));
    await this.letSavesEnd(
      asked.filter(({ pid }) => !left.includes(pid)),
      graceMs,
    );
    return targets.filter(({ pid }) => left.includes(pid));
  };

  private async stays(one: ProcessReading, ms: number): Promise<boolean> {
    return (await awaitExits([one], ms, this.kernel)).length > 0;
  }

  private async outstays(one: ProcessReading, graceMs: number): Promise<boolean> {
    if (onlyPassesOn(one) && !(await this.stays(one, PASS_ON_MS))) return false;
    const reached = this.tree.withDescendants([one], (child) => {
      const parent = this.tree.parentOf(child);
      return !!parent && (onlyPassesOn(parent) || (parent !== one && this.isPlainShell(parent)));
    });
    const stuck = reached.filter((each) => hasTrap(each) && !mayReachTrap(each));
    await this.letTrapsRun(stuck, one, graceMs);
    if (!(await this.stays(one, graceMs))) return false;
    // Its time is up, so what it may be waiting for has nothing more to gain by running on.
    const living = await awaitExits(this.tree.withDescendants([one]), 0, this.kernel);
    const late = living.filter(hasTrap);
    if ((await this.letTrapsRun(late, one, graceMs)) && !(await this.stays(one, graceMs))) return false;
    await this.letHooksRun(one);
    if (one.kind === 'agent') return this.stays(one, 0);
    if (!(await this.staysOnceSaved(one, graceMs))) return false;
    if (!handles(one, 'SIGINT') || (one.kind === 'shell' && this.isFinishingStep(one))) return true;
    // On TERM a server may wait for its clients, as Postgres does, and leave at once on Ctrl-C.
    signalAll([one], 'SIGINT', this.kernel);
    return (await this.stays(one, graceMs)) && this.staysOnceSaved(one, graceMs);
  }

  private async staysOnceSaved(one: ProcessReading, graceMs: number): Promise<boolean> {
    return (await this.awaitSaves([one], Math.min(graceMs, SAVE_BEGINS_MS), this.kernel)).length > 0;
  }

  /** A parent may have passed TERM on as it left, and a second one would cut a server's save short. */
  private async letSavesEnd(gone: ProcessReading[], graceMs: number): Promise<void> {
    const { tree, handlers, kernel } = this;
    const parents = gone.filter((one) => handlers.includes(one));
    // A script or a wrapper that has had its TERM may still be waiting for a step that has not.
    const isServer = (one: ProcessReading): boolean =>
      handlers.includes(one) && one.kind !== 'shell' && !onlyPassesOn(one);
    const servers = lostFrom(tree.withDescendants(parents), this.stages).filter(isServer);
    const left = await awaitAll(servers, Math.min(graceMs, SAVE_BEGINS_MS), kernel, this.awaitSaves);
    await awaitExits(
      left.filter((one) => !handles(one, 'SIGTERM')),
      graceMs,
      kernel,
    );
    for (const parent of parents) {
      const quietMs = Math.min(graceMs, this.quietMs.get(parent) ?? 0);
      if (quietMs === 0) continue;
      const below = lostFrom(tree.withDescendants([parent]), this.stages);
      const told = left.filter((one) => below.includes(one));
      await awaitExits(told, quietMs, kernel);
      // A worker may be told in other ways, as by the end of its input.
      const workers = below.filter((one) => !isServer(one) && one.kind !== 'shell' && hasMoreToDo(one, this.all));
      await awaitExits(workers, Math.min(graceMs, SAVE_BEGINS_MS), kernel);
      // The parent has gone, so this waits for any save that they have begun.
      await this.awaitSaves([parent], graceMs, kernel);
    }
  }

  private isPlainShell({ kind, pid }: ProcessReading): boolean {
    return kind === 'shell' && readRunningScript(pid).traps.onTerm === 'dies';
  }

  /** The trap may need what runs in the background. */
  private stepOf(script: ProcessReading): ProcessReading[] {
    const children = this.tree.childrenOf(script);
    return children.filter((child) => !hasShellMovedOn(child, children, this.pipes.ends()));
  }

  /** Its trap at most sets a flag. It would take the end of its step for a result, and go on to another. */
  private isFinishingStep(script: ProcessReading): boolean {
    const { text, traps } = readRunningScript(script.pid);
    if (traps.onTerm !== 'goes-on' || mayAct(traps)) return false;
    const step = this.tree.withDescendants(this.stepOf(script));
    const mayEnd =
      step.some((one) => hasMoreToDo(one, this.all)) && !step.some((one) => one.kind === 'server' || one.listens);
    return (
      mayEnd &&
      hasStepsAfter(
        text,
        step.flatMap(({ pid }) => argvOf(pid)),
        [],
      )
    );
  }

  /** A script runs its trap only once its step has ended. So that is ended now, and not after the script's KILL. */
  private async letTrapsRun(scripts: ProcessReading[], asked: ProcessReading, graceMs: number): Promise<boolean> {
    const { tree, stages, kernel, awaitEnd } = this;
    const fresh = scripts.filter((one) => !this.freed.has(one) && !this.isFinishingStep(one));
    const outermost = fresh.filter((one) => !tree.ancestorsOf(one).some((above) => fresh.includes(above)));
    const free = async (script: ProcessReading): Promise<void> => {
      this.freed.add(script);
      // With its step gone, its trap may be under way.
      if (script !== asked && (await awaitExits(this.stepOf(script), 0, kernel)).length === 0) return;
      const between = tree.ancestorsOf(script).filter((one) => tree.ancestorsOf(one).includes(asked));
      // A shell in between would take the script's end for that of a step, and begin the next.
      if (script !== asked) signalAll([...between.filter((one) => this.isPlainShell(one)), script], 'SIGTERM', kernel);
      const step = tree.withDescendants(this.stepOf(script));
      await terminate(lostFrom(step, stages), { graceMs, kernel, awaitEnd });
      await drain(
        step.filter((one) => stages.includes(one)),
        graceMs,
      );
      // Its own turn would bring it a second TERM.
      if (script !== asked) await this.stays(script, graceMs);
    };
    await Promise.all(outermost.map(free));
    return outermost.length > 0;
  }

  /** What a client has started since it was told to leave is an exit hook. Any look that finds none ends the wait. */
  private async letHooksRun(one: ProcessReading): Promise<void> {
    const { kernel } = this;
    const clients = this.tree.withDescendants([one]).filter(({ kind }) => kind === 'agent');
    const deadline = kernel.nowMs() + HOOKS_MS;
    while (clients.length > 0 && kernel.nowMs() < deadline) {
      const hooks = (tryLook(() => processTable.list()) ?? []).filter(
        ({ pid, ppid }) => clients.some((client) => client.pid === ppid) && !this.earlier.has(pid),
      );
      if (hooks.length === 0 || !(await this.stays(one, AFTER_HOOK_MS))) return;
      const lasting = await awaitExits(hooks, 0, kernel);
      if (lasting.length === 0) continue;
      await awaitExits(lasting, deadline - kernel.nowMs(), kernel);
      if (!(await this.stays(one, AFTER_HOOK_MS))) return;
    }
  }
}
