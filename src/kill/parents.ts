// What each process above a target does when its child is ended.
// Whatever waits is taken to go on, unless it is known to fail with the target, or is made to.

import { isTimeout } from '../admission/job/programs.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { hasShellMovedOn, stagesAround } from '../process/pipes.ts';
import { isStarter } from '../programs/catalogue.ts';
import { isOurBatch, shellSourceOf } from '../programs/classify.ts';
import { hasStepsAfter, mayPoll, mayWaitForJobs } from '../programs/shell/next-steps.ts';
import { isSubshellOf } from '../programs/shell/running-script.ts';
import { mayAct, UNTRAPPED_SIGNAL } from '../programs/shell/traps.ts';
import { isPassive } from '../signals/disposable.ts';
import type { Effect } from './effects.ts';
import type { Look } from './look.ts';
import { asItself, fated, isPlainTool, roleOf, type Scene } from './scene.ts';
import { asScript, readShell, type Script } from './script.ts';
import { isPrompt, substitutedInto } from './stages.ts';
import { killedByTrap } from './unsignalled.ts';

/** What one process does when its child is ended. */
interface Reaction {
  effects?: Effect[];
  /** It ends too, by itself or by our signal. */
  ends?: boolean;
  /** It is ended only if the caller passes `--whole-line`. */
  isFar?: boolean;
}

/** These keep a shell for all their commands. */
const SHELL_KEEPERS = new Set(['agent', 'host', 'mcp']);

/** These give the person a prompt. */
const PROMPT_KEEPERS = new Set(['terminal', 'editor']);

/** With this option `make` has more to do after a failure. */
const KEEPS_GOING = /^(-[a-zA-Z]*[ki]|--keep-going|--ignore-errors)/;

/** Whether it may answer TERM as a trainer does that saves its state and exits with 0. */
function mayEndWell(scene: Scene, one: ProcessReading): boolean {
  const { look, tree, going } = scene;
  if (one.kind === 'shell') return readShell(look, one).traps.onTerm === 'exits';
  const inner = tree.childrenOf(one).find((child) => going.has(child));
  const role = roleOf(look, one);
  if (inner && role !== 'program') return role === 'wrapper' && mayEndWell(scene, inner);
  return !isPlainTool(look, one) && look.mayHandleTerm(one.pid);
}

/** npm only passes TERM on, and runs its next script if this one then ends well. */
const asStopped = (look: Look, one: ProcessReading): Script =>
  asScript(one, isStarter(asItself(look, one).tool) ? UNTRAPPED_SIGNAL : 'SIGTERM');

/** Whether a job of `make` only runs a plain tool that is being ended anyway, as the other compiles of a build do. */
function isMoreOfTheSame(scene: Scene, job: ProcessReading): boolean {
  const { look, tree, going } = scene;
  const { tool } = asItself(look, job);
  const children = tree.childrenOf(job);
  const isLine = !!shellSourceOf(look.argvOf(job.pid))?.line;
  if (tool === 'make' || isLine) return children.length > 0 && children.every((one) => isMoreOfTheSame(scene, one));
  return isPlainTool(look, job) && !isStarter(tool) && [...going].some((one) => asItself(look, one).tool === tool);
}

/**
 * The older files that a step is seen to change, if make may delete a target that cannot be made again. Below a shell or
 * wrapper any program's may be one, since make would keep it after a plain kill.
 */
function deletedByMake({ look, tree }: Scene, step: ProcessReading): string[] | undefined {
  const isRedone = (one: ProcessReading): boolean => isPlainTool(look, one) && asItself(look, one).tool !== 'make';
  const isWork = (one: ProcessReading): boolean => !isPlainTool(look, one) && !isPassive(asItself(look, one));
  const programs = isRedone(step) ? [] : tree.withDescendants([step], (one) => !isRedone(one)).filter(isWork);
  const files = [...new Set(programs.flatMap(({ pid }) => look.olderFiles?.get(pid) ?? []))];
  return files.length > 0 || programs.some((one) => one !== step) ? files : undefined;
}

function judgeProgram(scene: Scene, one: ProcessReading, child: ProcessReading): Reaction {
  const { look, tree, going } = scene;
  const role = roleOf(look, one);
  if (role === 'wrapper' || role === 'test') return { ends: true, isFar: role === 'test' };
  const waits = { ends: true, isFar: true, effects: fated('script', [asStopped(look, one)]) };
  const isMake = asItself(look, one).tool === 'make';
  const mayDelete = isMake ? deletedByMake(scene, child) : undefined;
  if (mayDelete) return { ...waits, effects: waits.effects.map((effect) => ({ ...effect, mayDelete })) };
  if (role === 'program' || mayEndWell(scene, child)) return waits;
  const jobs = tree.childrenOf(one).filter((other) => !going.has(other));
  const below = tree.withDescendants(jobs);
  // It may end its other jobs as it fails, as `concurrently -k` does.
  if (below.some((other) => !isPassive(other) && !isPlainTool(look, other))) return waits;
  if (!isMake) return { ends: true };
  // Any recipe may have a `-`, so `make` gets TERM, which it passes on to its other jobs.
  const hasMore =
    look.argvOf(one.pid).some((word) => KEEPS_GOING.test(word)) ||
    below.some(({ pid, detached }) => detached || look.protectedPids.has(pid)) ||
    !jobs.every((job) => isMoreOfTheSame(scene, job));
  return hasMore ? waits : { ends: true, effects: [...fated('failing', [asScript(one)]), ...fated('redone', jobs)] };
}

/** The arguments of a step and of all below it. A subshell only repeats its script's. */
function wordsIn({ look: { argvOf }, tree }: Scene, top: ProcessReading): string[] {
  const isSubshell = ({ pid, ppid }: ProcessReading): boolean => isSubshellOf(argvOf(ppid), argvOf(pid));
  return tree.withDescendants([top]).flatMap((one) => (isSubshell(one) ? [] : argvOf(one.pid)));
}

/** `awaited` are the child and those that read it. */
function judgePrompt({ look, tree }: Scene, shell: ProcessReading, awaited: ProcessReading[]): Reaction {
  const effects = fated('prompt', [shell]);
  if (awaited.some(({ pid }) => look.isForeground(pid))) return { effects };
  if (look.isForeground(shell.pid)) return look.isInLineMode(shell.pid) ? { effects } : {};
  // Whatever has the terminal may be polling the job, unless it is an agent, an editor or the like.
  const isInUse = tree.childrenOf(shell).some(({ pid }) => look.protectedPids.has(pid) && look.isForeground(pid));
  return isInUse ? {} : { effects, isFar: true };
}

/** `readers` are those beside the child that read it as a file. */
function judgeShell(scene: Scene, shell: ProcessReading, child: ProcessReading, readers: ProcessReading[]): Reaction {
  const { look, tree, going } = scene;
  const source = shellSourceOf(look.argvOf(shell.pid));
  if (!source) return {};
  const stages = stagesAround(child.pid, look.pipes);
  const others = tree.childrenOf(shell).filter((other) => !going.has(other) && !stages.includes(other.pid));
  if (!source.path && !source.line) {
    const keeper = tree.parentOf(shell)?.kind ?? '';
    // `timeout` takes a group of its own below any shell, and the terminal only below a prompt.
    const isJob = (one: ProcessReading): boolean =>
      !isTimeout(one) || look.isForeground(one.pid) || isPrompt(look, shell, look.inputOf?.(shell.pid));
    const hasJobControl = [child, ...readers].some((one) => one.pgid !== shell.pgid && isJob(one));
    if (look.terminalOf(shell.pid) !== undefined && (hasJobControl || PROMPT_KEEPERS.has(keeper)))
      return judgePrompt(scene, shell, [child, ...readers]);
    // Its line cannot be read, and it has no terminal by which to drop that.
    if (SHELL_KEEPERS.has(keeper) || PROMPT_KEEPERS.has(keeper)) return { effects: fated('unstopped', [shell]) };
  }
  const script = readShell(look, shell);
  const mayWait = mayWaitForJobs(script.text);
  const hasMovedOn = readers.length === 0 && hasShellMovedOn(child, others, look.pipes);
  const beside = others.map((other) => wordsIn(scene, other));
  if (hasStepsAfter(script.text, wordsIn(scene, child), beside)) {
    // One that shows no sign of waiting for its background job may still count on that job's work.
    const isFar = hasMovedOn && !mayWait && !mayPoll(script.text);
    return { ends: true, isFar, effects: fated('script', [script]) };
  }
  if (hasMovedOn || (others.length > 0 && mayWait)) return {};
  const effects = fated('script', script.traps.mayWork ? [script] : []);
  return { ends: true, effects: [...effects, ...fated('doomed', killedByTrap(scene, script))] };
}

/** A target above another target. */
function judgeTarget(scene: Scene, target: ProcessReading): Effect[] {
  const { look, tree, going } = scene;
  const job = tree.childrenOf(target).find((child) => going.has(child));
  if (!job) return [];
  if (target.kind !== 'shell') {
    const stopped = asStopped(look, target);
    return stopped.signal !== 'SIGTERM' && mayEndWell(scene, job) ? fated('held', [stopped]) : [];
  }
  const script = readShell(look, target);
  if (!script.text || !(mayAct(script.traps) || script.signal !== 'SIGTERM')) return [];
  const held: Script = script.skipsTrap ? { ...script, signal: 'SIGTERM' } : script;
  return [
    ...fated('held', [held]),
    ...fated('script', script.skipsTrap && hasStepsAfter(script.text, wordsIn(scene, job), []) ? [script] : []),
    ...fated('doomed', script.traps.kills === 'group' ? killedByTrap(scene, script) : []),
  ];
}

/** Climbs from the targets for as long as each parent ends with its child. Adds those to `going`, and maybe to `far`. */
export function climb(scene: Scene, far: Set<ProcessReading>): Effect[] {
  const { look, tree, going } = scene;
  const targets = new Set(going);
  const effects = [...targets].flatMap((target) => judgeTarget(scene, target));
  const add = (some: Effect[], isFar: boolean): number => effects.push(...some.map((one) => ({ ...one, isFar })));
  // What is above a waiting program may serve much else, as a notebook's server does, so a line has only one.
  const abovePrograms = new Set<ProcessReading>();
  // The loop also visits what is added during it.
  for (const child of going) {
    const parent = tree.parentOf(child);
    if (!parent || going.has(parent) || look.protectedPids.has(parent.pid)) continue;
    // It takes a job that we ended for half-done, and its other jobs are no part of this line.
    if (isOurBatch(look.argvOf(parent.pid))) continue;
    const isShell = parent.kind === 'shell';
    const isProgram = !isShell && roleOf(look, parent) === 'program';
    const readers = isShell ? substitutedInto(scene, parent, child) : [];
    add(fated('reader', readers), far.has(child));
    if (!isShell && child.kind === 'shell' && !targets.has(child))
      add(fated('failing', [readShell(look, child)]), far.has(child));
    if (isProgram && abovePrograms.has(child)) {
      add(fated('unstopped', [parent]), true);
      continue;
    }
    const reaction = isShell ? judgeShell(scene, parent, child, readers) : judgeProgram(scene, parent, child);
    if (isProgram || abovePrograms.has(child)) abovePrograms.add(parent);
    if (reaction.ends) going.add(parent);
    if (reaction.ends && (reaction.isFar || far.has(child))) far.add(parent);
    add(reaction.effects ?? [], !!reaction.isFar || far.has(child));
  }
  return effects;
}
