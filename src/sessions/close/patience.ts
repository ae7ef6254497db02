// What happens between TERM and KILL, so that KILL cuts short no trap and no exit hook that leaving would have let run.

import { tryLook } from '../../core/errors.ts';
import { lostFrom } from '../../core/lists.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { type Kernel, realKernel } from '../../process/end/kernel.ts';
import { signalAll } from '../../process/end/signal.ts';
import { awaitExits, terminate } from '../../process/end/terminate.ts';
import type { Target } from '../../process/end/verify.ts';
import { hasShellMovedOn, Pipes } from '../../process/pipes.ts';
import { processTable } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import { findProgram, isStarter, isWrapper } from '../../programs/catalogue.ts';
import { onFailureOf } from '../../programs/shell/failed-step.ts';
import { mayPoll, mayWaitForJobs } from '../../programs/shell/next-steps.ts';
import { argvOf, readRunningScript } from '../../programs/shell/running-script.ts';
import { drain } from './later-stages.ts';

/** For a wrapper to pass TERM on. A second one, once the trap has begun, would run that again. */
const PASS_ON_MS = SECOND_MS / 2;
/** A client bounds each of its hooks, by default to this at most. */
const HOOKS_MS = 10 * MINUTE_MS;
/** For a client to start its next hook, or to leave. */
const AFTER_HOOK_MS = 2 * SECOND_MS;

/** To print or exit at its end is no further step of a script. */
const LAST_WORDS = /([;\n][ \t]*((echo|printf|exit)\b[^;\n&|>]*)?){1,9}$/;
const IN_FOREGROUND = { hasOwnPipe: false, isReaderFailing: false, isInSubshell: false, isInBackground: false };

/** It passes TERM on at most, and has nothing of its own to save. */
const onlyPassesOn = ({ name, tool }: ProcessReading): boolean =>
  isWrapper(name) || isStarter(tool) || !!findProgram(name)?.tidiesOnTerm;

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
  private readonly freed = new Set<ProcessReading>();

  /** `all` are being ended. Among them, `stages` finish when their input ends. */
  constructor(
    private readonly all: ProcessReading[],
    private readonly stages: ProcessReading[] = [],
    private readonly kernel: Kernel = realKernel,
  ) {
    this.tree = new ProcessTree(all);
    this.pipes = new Pipes(all);
  }

  /** Returns those that are to get KILL. */
  readonly awaitEnd = async <T extends Target>(targets: T[], graceMs: number): Promise<T[]> => {
    const asked = this.all.filter((one) => targets.some(({ pid }) => pid === one.pid));
    const left = await Promise.all(asked.map(async (one) => ((await this.outstays(one, graceMs)) ? one.pid : 0)));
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
    const stuck = reached.filter((each) => this.hasTrap(each) && !mayReachTrap(each));
    await this.letTrapsRun(stuck, one, graceMs);
    if (!(await this.stays(one, graceMs))) return false;
    // Its time is up, so what it may be waiting for has nothing more to gain by running on.
    const living = await awaitExits(this.tree.withDescendants([one]), 0, this.kernel);
    const late = living.filter((each) => this.hasTrap(each));
    if ((await this.letTrapsRun(late, one, graceMs)) && !(await this.stays(one, graceMs))) return false;
    await this.letHooksRun(one);
    return this.stays(one, 0);
  }

  private isPlainShell({ kind, pid }: ProcessReading): boolean {
    return kind === 'shell' && readRunningScript(pid).traps.onTerm === 'dies';
  }

  /** The trap may need what runs in the background. */
  private stepOf(script: ProcessReading): ProcessReading[] {
    const children = this.tree.childrenOf(script);
    return children.filter((child) => !hasShellMovedOn(child, children, this.pipes.ends()));
  }

  /** A trap for TERM, after which it takes no further step. */
  private hasTrap(script: ProcessReading): boolean {
    if (script.kind !== 'shell') return false;
    const { text, argv, traps } = readRunningScript(script.pid);
    if (traps.onTerm !== 'goes-on') return traps.onTerm !== 'dies';
    const isLast = ({ pid }: ProcessReading): boolean =>
      onFailureOf(text.trimEnd().replace(LAST_WORDS, ''), argv, { ...IN_FOREGROUND, argv: argvOf(pid) }) === 'fails';
    return this.stepOf(script).some(isLast);
  }

  /** A script runs its trap only once its step has ended. So that is ended now, and not after the script's KILL. */
  private async letTrapsRun(scripts: ProcessReading[], asked: ProcessReading, graceMs: number): Promise<boolean> {
    const { tree, stages, kernel, awaitEnd } = this;
    const fresh = scripts.filter((one) => !this.freed.has(one));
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

  /** What a client has started since it was told to leave is an exit hook. One that comes and goes at once is not awaited. */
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
      if (lasting.length === 0) return;
      await awaitExits(lasting, deadline - kernel.nowMs(), kernel);
      if (!(await this.stays(one, AFTER_HOOK_MS))) return;
    }
  }
}
