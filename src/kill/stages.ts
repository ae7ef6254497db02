// What a pipe joins to the processes that end, also where one end of it is not seen.

import type { ProcessReading } from '../core/snapshot.ts';
import { stagesCutOff } from '../process/pipes.ts';
import type { PipeEnd } from '../process/types.ts';
import { givesPrompt, isSubshellOf } from '../programs/shell/running-script.ts';
import type { Effect, Fate } from './effects.ts';
import type { Look } from './look.ts';
import { fated, type Scene } from './scene.ts';

/** What a shell puts in place of `<(job)`. */
const SUBSTITUTED = /(^|=)\/(dev|proc\/self)\/fd\/\d+$/;

const isGivenAPipe = ({ argvOf }: Look, { pid }: ProcessReading): boolean =>
  argvOf(pid).some((word) => SUBSTITUTED.test(word));

/** A parent holds its end of a child's pipe on a descriptor that is not seen. `isInput`: the child is what reads. */
function sharesPipeWithParent({ pipes }: Look, { pid, ppid }: ProcessReading, isInput = false): boolean {
  const isOwnPipe = (pipe: string): boolean =>
    !pipes.some((end) => end.pipe === pipe && (end.isInput !== isInput || end.pid === ppid));
  return pipes.some((end) => end.pid === pid && end.isInput === isInput && isOwnPipe(end.pipe));
}

function sharesOutputWithParent({ pipes }: Look, { pid, ppid }: ProcessReading): boolean {
  const outputsOf = (holder: number): string[] =>
    pipes.flatMap((end) => (end.pid === holder && !end.isInput ? end.pipe : []));
  return outputsOf(pid).some((pipe) => outputsOf(ppid).includes(pipe));
}

/** In `tee >(job)` or `sort <(job)`, the job is below or beside the program, whose end of the pipe is not seen. */
export function substitutedEnds(look: Look, tree: Scene['tree'], targets: ProcessReading[]): PipeEnd[] {
  return look.processes
    .filter((one) => isGivenAPipe(look, one))
    .flatMap((holder) => {
      const parent = tree.parentOf(holder);
      const beside = parent?.kind === 'shell' ? tree.childrenOf(parent) : [];
      const jobs = [...tree.childrenOf(holder), ...beside].filter((job) => job !== holder);
      return (
        look.pipes
          .filter(({ pid, isInput }) => jobs.some((job) => job.pid === pid && sharesPipeWithParent(look, job, isInput)))
          // What a job writes matters here only where the program is what ends.
          .filter(({ isInput }) => isInput || tree.withDescendants([holder]).some((one) => targets.includes(one)))
          .map(({ pipe, isInput }) => ({ pid: holder.pid, pipe, isInput: !isInput }))
      );
    });
}

/** Those beside it that may read its output as a file, on a descriptor that is not seen. */
export function substitutedInto({ look, tree }: Scene, shell: ProcessReading, child: ProcessReading): ProcessReading[] {
  const readsOne = (one: ProcessReading): boolean => isGivenAPipe(look, one);
  if (child.pgid !== shell.pgid || !sharesPipeWithParent(look, child) || readsOne(child)) return [];
  return tree.childrenOf(shell).filter(readsOne);
}

/** `input` is left out for a stage: zsh and fish run a pipeline's loop themselves, so that may be the person's own shell. */
export function isPrompt({ argvOf, terminalOf }: Look, shell: ProcessReading, input?: string): boolean {
  const { pid, ppid, pgid, kind } = shell;
  const isOwnJob = kind === 'shell' && pgid === pid && !isSubshellOf(argvOf(ppid), argvOf(pid));
  return isOwnJob && givesPrompt(argvOf(pid), terminalOf(pid), input);
}

/** The stages that lose their reader or their input. `prompts` are those that are known already. */
export function cutOffStages(
  { look, tree, going }: Scene,
  targets: ProcessReading[],
  far: Set<ProcessReading>,
  prompts: Effect[],
): Effect[] {
  // A target's helper, such as its `xz`, shares its output, and has nothing more to write there.
  const helpers = tree.withDescendants(
    targets.filter(({ kind }) => kind !== 'shell'),
    ({ detached }) => !detached,
  );
  const sharers = helpers.flatMap((one) => (sharesOutputWithParent(look, one) ? one.pid : []));
  return [false, true].flatMap((isFar) => {
    const pids = [...going].flatMap((one) => (isFar || !far.has(one) ? one.pid : []));
    const cutOff = (direction: 'upstream' | 'downstream', fate: Fate): Effect[] =>
      stagesCutOff(direction === 'downstream' ? [...pids, ...sharers] : pids, direction, look.pipes).flatMap((pid) => {
        const stage = tree.get(pid);
        if (!stage || prompts.some((prompt) => prompt.pid === pid)) return [];
        return { ...stage, fate: isPrompt(look, stage) ? 'prompt' : fate, isFar };
      });
    return [...cutOff('upstream', 'writer'), ...cutOff('downstream', 'reader')];
  });
}

export function pipedChildren({ look, tree }: Scene, targets: ProcessReading[]): Effect[] {
  const children = targets.flatMap((target) => tree.childrenOf(target));
  // Most children that write to their parent are only its helpers.
  const writers = children.filter((child) => look.protectedPids.has(child.pid) && sharesPipeWithParent(look, child));
  const readers = children.filter((child) => !child.detached && sharesPipeWithParent(look, child, true));
  return [...fated('writer', writers), ...fated('reader', readers)];
}
