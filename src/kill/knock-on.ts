// What else a kill reaches, which no verdict shows: whatever waits for a target, and the rest of its pipeline.
// Whatever waits is taken to go on, unless it is known to fail with the target, or is made to.

import { isSandboxInit } from '../clients/recognise.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { splitTitle } from '../process/launch.ts';
import { hasShellMovedOn, stagesAround, stagesCutOff } from '../process/pipes.ts';
import { ProcessTree } from '../process/tree.ts';
import type { PipeEnd } from '../process/types.ts';
import { findProgram, isCheapToRedo, isOurProgram, isStarter, isWrapper } from '../programs/catalogue.ts';
import { classify, isOurBatch, shellSourceOf } from '../programs/classify.ts';
import { goesOnAfter, mayPoll, mayWaitForJobs } from '../programs/shell/next-steps.ts';
import { isSubshellOf } from '../programs/shell/running-script.ts';
import { mayAct, UNTRAPPED_SIGNAL } from '../programs/shell/traps.ts';
import { hasMoreToDo, isPassive } from '../signals/disposable.ts';
import { type Effect, type Fate, withFate } from './effects.ts';
import { findAgain, type Look } from './look.ts';
import { asScript, readShell, type Script } from './script.ts';
import { findWatchers } from './watchers.ts';

/** The look, and the processes that are so far known to end. */
interface Scene {
  look: Look;
  tree: ProcessTree<ProcessReading>;
  going: Set<ProcessReading>;
}

/** What one process does when its child is ended. */
interface Reaction {
  effects?: Effect[];
  /** It ends too, by itself or by our signal. */
  ends?: boolean;
  /** It is ended only if the caller passes `--whole-line`. */
  isFar?: boolean;
}

const fated = (fate: Fate, some: ProcessReading[]): Effect[] => some.map((one) => ({ ...one, fate }));

/** These keep a shell for all their commands. */
const SHELL_KEEPERS = new Set(['agent', 'host', 'mcp']);
/** These give the person a prompt. */
const PROMPT_KEEPERS = new Set(['terminal', 'editor']);
/** What a shell puts in place of `<(job)`. */
const SUBSTITUTED = /(^|=)\/(dev|proc\/self)\/fd\/\d+$/;
/** The fates that count only for work. */
const BYSTANDERS = new Set<Fate>(['writer', 'reader', 'doomed', 'endangered', 'redone']);
/** With this option `make` has more to do after a failure. */
const KEEPS_GOING = /^(-[a-zA-Z]*[ki]|--keep-going|--ignore-errors)/;

/** To `find`, a command that fails only says no, and with one of these it may act on that. */
const ACTS_ON_NO = /^(!|-not|-or?|,|\+)$/;

/** A reading's kind and tool may be inherited, so the program itself is asked. */
function asItself({ argvOf }: Look, one: ProcessReading): ProcessReading {
  const argv = argvOf(one.pid);
  // npm puts a title in place of its arguments.
  const { kind, tool } = classify({ executable: '', argv: argv.length === 1 ? splitTitle(argv.join(), '') : argv });
  return { ...one, kind, tool };
}

/** A `wrapper` runs one command. A `runner` runs several, and by design goes no further with one that has failed. */
function roleOf(look: Look, one: ProcessReading): 'wrapper' | 'runner' | 'test' | 'program' {
  const own = asItself(look, one);
  const isSearch = findProgram(own.name)?.kind === 'search';
  if (isSearch && look.argvOf(one.pid).some((word) => ACTS_ON_NO.test(word))) return 'program';
  if (own.kind === 'build' || findProgram(own.name)?.runsMany) return 'runner';
  if (own.kind === 'other' && isStarter(own.tool)) return 'runner';
  if (isSandboxInit(own.name) || isWrapper(own.name) || (own.kind === 'other' && isPassive(own))) return 'wrapper';
  return own.kind === 'test' ? 'test' : 'program';
}

/** A compiler, test or search never passes off its end as success, and saves nothing that a new run would not. */
const isPlainTool = (look: Look, one: ProcessReading): boolean => isCheapToRedo(asItself(look, one));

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

function judgeProgram(scene: Scene, one: ProcessReading, child: ProcessReading): Reaction {
  const { look, tree, going } = scene;
  const role = roleOf(look, one);
  if (role === 'wrapper' || role === 'test') return { ends: true, isFar: role === 'test' };
  const waits = { ends: true, isFar: true, effects: fated('script', [asStopped(look, one)]) };
  if (role === 'program' || mayEndWell(scene, child)) return waits;
  const jobs = tree.childrenOf(one).filter((other) => !going.has(other));
  const below = tree.withDescendants(jobs);
  // It may end its other jobs as it fails, as `concurrently -k` does.
  if (below.some((other) => !isPassive(other) && !isPlainTool(look, other))) return waits;
  if (asItself(look, one).tool !== 'make') return { ends: true };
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

const childrenOf = (tree: Scene['tree'], { pid }: Script): ProcessReading[] =>
  tree.childrenOf(tree.get(pid) as ProcessReading);

function killedByTrap({ look, tree }: Scene, script: Script): ProcessReading[] {
  const { kills } = script.traps;
  if (kills === 'group') return look.processes.filter(({ pgid }) => pgid === script.pgid);
  return kills ? childrenOf(tree, script) : [];
}

const isGivenAPipe = ({ argvOf }: Look, { pid }: ProcessReading): boolean =>
  argvOf(pid).some((word) => SUBSTITUTED.test(word));

/** In `tee >(job)` or `sort <(job)`, the job is below or beside the program, whose end of the pipe is not seen. */
function substitutedEnds(look: Look, tree: Scene['tree'], targets: ProcessReading[]): PipeEnd[] {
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
function substitutedInto({ look, tree }: Scene, shell: ProcessReading, child: ProcessReading): ProcessReading[] {
  const readsOne = (one: ProcessReading): boolean => isGivenAPipe(look, one);
  if (child.pgid !== shell.pgid || !sharesPipeWithParent(look, child) || readsOne(child)) return [];
  return tree.childrenOf(shell).filter(readsOne);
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
    const hasJobControl = [child, ...readers].some(({ pgid }) => pgid !== shell.pgid);
    if (look.terminalOf(shell.pid) !== undefined && (hasJobControl || PROMPT_KEEPERS.has(keeper)))
      return judgePrompt(scene, shell, [child, ...readers]);
    // Its line cannot be read, and it has no terminal by which to drop that.
    if (SHELL_KEEPERS.has(keeper) || PROMPT_KEEPERS.has(keeper)) return { effects: fated('unstopped', [shell]) };
  }
  const script = readShell(look, shell);
  const mayWait = mayWaitForJobs(script.text);
  const hasMovedOn = readers.length === 0 && hasShellMovedOn(child, others, look.pipes);
  const beside = others.map((other) => wordsIn(scene, other));
  if (goesOnAfter(script.text, wordsIn(scene, child), beside)) {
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
    ...fated('script', script.skipsTrap && goesOnAfter(script.text, wordsIn(scene, job), []) ? [script] : []),
    ...fated('doomed', script.traps.kills === 'group' ? killedByTrap(scene, script) : []),
  ];
}

/** Climbs from the targets for as long as each parent ends with its child. Adds those to `going`, and maybe to `far`. */
function climb(scene: Scene, far: Set<ProcessReading>): Effect[] {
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

/** zsh and fish run a pipeline's loop or function themselves, so a stage may be the person's own shell. */
function isPrompt({ argvOf, terminalOf }: Look, { pid, ppid, pgid, kind }: ProcessReading): boolean {
  const source = kind === 'shell' && pgid === pid && terminalOf(pid) && shellSourceOf(argvOf(pid));
  return !!source && !source.path && !source.line && !isSubshellOf(argvOf(ppid), argvOf(pid));
}

/** A stage may be a step of another line, as behind a named pipe, and that line would go on without it. */
function linesOfStages(scene: Scene, effects: Effect[]): Effect[] {
  const judged = new Set([
    ...[...scene.going].flatMap(({ pid, ppid }) => [pid, ppid]),
    ...effects.map(({ pid }) => pid),
  ]);
  const stages = withFate(effects, 'writer', 'reader').flatMap(({ pid, ppid }) =>
    judged.has(ppid) ? [] : (scene.tree.get(pid) ?? []),
  );
  return climb({ ...scene, going: new Set(stages) }, new Set(stages)).filter(({ pid }) => !judged.has(pid));
}

/** A terminal closes with the process that leads it, or that opened it for its child. What runs there is hung up. */
function hungUpWith({ look, tree }: Scene, one: ProcessReading): ProcessReading[] {
  return [one, ...tree.childrenOf(one)].flatMap((leader) => {
    const terminal = leader.pgid === leader.pid ? look.terminalOf(leader.pid) : undefined;
    if (terminal === undefined || terminal === look.terminalOf(leader.ppid)) return [];
    return look.processes.filter(({ pid }) => look.terminalOf(pid) === terminal && !look.ignoresHangup(pid));
  });
}

/** Whatever handles TERM may pass it on to what it started, and `timeout` does to its whole group, be they kept or not. */
function keptButSignalledBy(scene: Scene, target: ProcessReading): ProcessReading[] {
  const { look, tree } = scene;
  if (!look.mayHandleTerm(target.pid)) return [];
  const group =
    findProgram(target.name)?.tool === 'timeout' ? look.processes.filter(({ pgid }) => pgid === target.pid) : [];
  const reached =
    target.kind === 'shell'
      ? killedByTrap(scene, readShell(look, target))
      : [...tree.withDescendants(tree.childrenOf(target)), ...group];
  return reached.filter(
    ({ pid, uid, name }) => look.protectedPids.has(pid) && uid === target.uid && !isOurProgram(name),
  );
}

/** Adds how it takes its signal. A stage of the pipeline may be a script like any other. */
function withManner(look: Look, effect: Effect): Effect {
  if (!['script', 'reader', 'writer'].includes(effect.fate)) return effect;
  if (effect.kind === 'shell') return { ...readShell(look, effect), ...effect };
  const isOwnProgram = roleOf(look, effect) === 'program' && !isPlainTool(look, effect);
  return { ...effect, catchesTerm: isOwnProgram && look.mayHandleTerm(effect.pid) };
}

function atRiskWith(scene: Scene, script: Script): ProcessReading[] {
  const { tree } = scene;
  return [
    ...(mayAct(script.traps) ? tree.withDescendants(childrenOf(tree, script)) : []),
    ...killedByTrap(scene, script),
    ...hungUpWith(scene, script),
  ];
}

/** A parent holds its end of a child's pipe on a descriptor that is not seen. `isInput`: the child is what reads. */
function sharesPipeWithParent({ pipes }: Look, { pid, ppid }: ProcessReading, isInput = false): boolean {
  const isOwnPipe = (pipe: string): boolean =>
    !pipes.some((end) => end.pipe === pipe && (end.isInput !== isInput || end.pid === ppid));
  return pipes.some((end) => end.pid === pid && end.isInput === isInput && isOwnPipe(end.pipe));
}

/** The outermost come first. No process has the same fate twice. */
export function findKnockOn(seen: Look, members: ListedProcess[]): Effect[] {
  const targets = findAgain(seen, members);
  if (targets.length === 0) return [];
  const tree = new ProcessTree(seen.processes);
  const look = {
    ...seen,
    pipes: [...seen.pipes, ...seen.namedPipesOf(targets), ...substitutedEnds(seen, tree, targets)],
  };
  const going = new Set(targets);
  const scene = { look, tree, going };
  const far = new Set<ProcessReading>();
  const effects = climb(scene, far);

  for (const isFar of [false, true]) {
    const pids = [...going].flatMap((one) => (isFar || !far.has(one) ? one.pid : []));
    const cutOff = (direction: 'upstream' | 'downstream', fate: Fate): Effect[] =>
      stagesCutOff(pids, direction, look.pipes).flatMap((pid) => {
        const stage = tree.get(pid);
        if (!stage || withFate(effects, 'prompt').some((prompt) => prompt.pid === pid)) return [];
        return { ...stage, fate: isPrompt(look, stage) ? 'prompt' : fate, isFar };
      });
    effects.push(...cutOff('upstream', 'writer'), ...cutOff('downstream', 'reader'));
  }
  const children = targets.flatMap((target) => tree.childrenOf(target));
  // Most children that write to their parent are only its helpers.
  const keptChildren = children.filter(
    (child) => look.protectedPids.has(child.pid) && sharesPipeWithParent(look, child),
  );
  effects.push(...fated('writer', keptChildren));
  effects.push(
    ...fated(
      'reader',
      children.filter((child) => !child.detached && sharesPipeWithParent(look, child, true)),
    ),
  );
  effects.push(...linesOfStages(scene, effects));
  const waiting = new Set(effects.map(({ pid }) => pid));
  const watchers = findWatchers(look, tree, [...going]);
  effects.push(
    ...fated(
      'unstopped',
      watchers.filter(({ pid, ppid }) => !waiting.has(pid) && !waiting.has(ppid)),
    ),
  );
  // What a script takes with it depends on the choice, and comes below.
  const scripts = new Set(withFate(effects, 'script').map(({ pid }) => pid));
  const stages = new Set(withFate(effects, 'writer', 'reader').map(({ pid }) => pid));
  for (const one of [...going].filter(({ pid }) => !scripts.has(pid))) {
    const dying = [...hungUpWith(scene, one), ...(targets.includes(one) ? keptButSignalledBy(scene, one) : [])];
    const others = dying.filter(({ pid }) => !stages.has(pid) || look.protectedPids.has(pid));
    effects.push(...others.map((other): Effect => ({ ...other, fate: 'doomed', isFar: far.has(one) })));
  }
  const named = [...tree.withDescendants(targets), ...withFate(effects, 'writer', 'reader', 'doomed')];
  const namedPids = new Set(named.map(({ pid }) => pid));
  for (const script of withFate(effects, 'script')) {
    const atRisk = atRiskWith(scene, script as Script).filter(({ pid }) => !namedPids.has(pid));
    effects.push(...atRisk.map((one): Effect => ({ ...one, fate: 'endangered', isFar: script.isFar })));
  }

  const isWork = ({ pid, isFar }: Effect): boolean => {
    const one = tree.get(pid) as ProcessReading;
    const isGoing = going.has(one) && (isFar || !far.has(one));
    return !isGoing && one.kind !== 'search' && hasMoreToDo(one, look.processes);
  };
  const found = new Map<string, Effect>();
  for (const effect of effects) {
    const { fate, pid, isFar } = effect;
    if (BYSTANDERS.has(fate) ? !isWork(effect) : fate === 'failing' && scripts.has(pid)) continue;
    if (!isFar || !found.has(`${fate} ${pid}`)) found.set(`${fate} ${pid}`, withManner(look, effect));
  }
  return [...found.values()].sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
}
