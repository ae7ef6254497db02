// What else a kill reaches, which no verdict shows: whatever waits for a target, and the rest of its pipeline.

import { ALL_CLIENTS } from '../clients/index.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { splitTitle } from '../process/launch.ts';
import { hasShellMovedOn, stagesAround, stagesCutOff } from '../process/pipes.ts';
import { ProcessTree } from '../process/tree.ts';
import { isWrapper } from '../programs/catalogue.ts';
import { classify, isOurBatch, shellSourceOf } from '../programs/classify.ts';
import { goesOnAfter, mayPoll, mayWaitForJobs } from '../programs/shell/next-steps.ts';
import { mayAct } from '../programs/shell/traps.ts';
import { hasMoreToDo, isPassive } from '../signals/disposable.ts';
import { findAgain, type Look } from './look.ts';
import { asScript, readShell, type Script } from './script.ts';

export interface KnockOn {
  /** Each would take the end for a result and go on, as in `ffmpeg -i "$f" …; rm "$f"`. The outermost comes first. */
  scripts: Script[];
  /** The same, where somebody typed the line. Such a shell drops the line on INT, and stays. */
  prompts: ProcessReading[];
  /** Targets that are scripts with a trap, above other targets. The trap must wait until those have ended. */
  trapping: Script[];
  /** Shells with nothing more to do, which could report success to a program that has: `job; echo done` under `make`. */
  failing: Script[];
  /** Work that would die of a broken pipe. */
  writers: ProcessReading[];
  /** Work that would take what it has got for the whole, as `sponge` does. */
  readers: ProcessReading[];
  /** Work that is killed by the trap of a script which ends with the target, whatever is chosen. */
  doomed: ProcessReading[];
  /** Other work of `scripts`, which their end, their trap or the closing of their terminal may end. */
  endangered: ProcessReading[];
}

export const NO_KNOCK_ON: KnockOn = {
  scripts: [],
  trapping: [],
  failing: [],
  prompts: [],
  writers: [],
  readers: [],
  doomed: [],
  endangered: [],
};

/** What a kill of the whole line ends besides its targets. */
export const restOfLine = ({ scripts, writers, readers }: KnockOn): ProcessReading[] => [
  ...scripts,
  ...readers,
  ...writers,
];

/** The look, and the processes that are so far known to end. */
interface Scene {
  look: Look;
  tree: ProcessTree<ProcessReading>;
  going: Set<ProcessReading>;
}

/** What one process does when its child is ended. */
interface Reaction
  extends Partial<Pick<KnockOn, 'scripts' | 'prompts' | 'trapping' | 'failing' | 'readers' | 'doomed'>> {
  /** It ends too, by itself or as one of `scripts`. */
  ends?: boolean;
}

/** These keep a shell for all their commands. */
const SHELL_KEEPERS = new Set(['agent', 'host', 'mcp']);
/** These give the person a prompt. */
const PROMPT_KEEPERS = new Set(['terminal', 'editor']);
/** What a shell puts in place of `<(job)`. */
const SUBSTITUTED = /(^|=)\/(dev|proc\/self)\/fd\/\d+$/;

/** A reading's kind and tool may be inherited, so the program itself is asked. */
function judgeProgram({ argvOf }: Look, one: ProcessReading, passesPrograms: boolean): Reaction {
  const argv = argvOf(one.pid);
  // It takes a job that we ended for half-done, and its other jobs are no part of this line.
  if (isOurBatch(argv)) return {};
  // npm puts a title in place of its arguments.
  const { kind, tool } = classify({ executable: '', argv: argv.length === 1 ? splitTitle(argv.join(), '') : argv });
  const isSandbox = ALL_CLIENTS.some(({ processes }) => processes.sandboxInit?.test(one.name));
  const onlyWraps = isSandbox || isWrapper(one.name) || (kind === 'other' && isPassive({ ...one, kind, tool }));
  // These do no more than fail with their child, as `timeout` and `make` do. So does a test runner, in the end.
  if (onlyWraps || kind === 'build') return { ends: true };
  return passesPrograms ? { ends: true, scripts: kind === 'test' ? [] : [asScript(one)] } : {};
}

/** The arguments of a step and of all below it. A subshell only repeats its script's. */
function wordsIn({ look: { argvOf }, tree }: Scene, top: ProcessReading): string[] {
  const isSubshell = ({ pid, ppid }: ProcessReading): boolean => argvOf(pid).join() === argvOf(ppid).join();
  return tree.withDescendants([top]).flatMap((one) => (isSubshell(one) ? [] : argvOf(one.pid)));
}

const childrenOf = (tree: Scene['tree'], { pid }: Script): ProcessReading[] =>
  tree.childrenOf(tree.get(pid) as ProcessReading);

function killedByTrap({ look, tree }: Scene, script: Script): ProcessReading[] {
  const { kills } = script.traps;
  if (kills === 'group') return look.processes.filter(({ pgid }) => pgid === script.pgid);
  return kills ? childrenOf(tree, script) : [];
}

/** Those beside it that may read its output as a file, on a descriptor that is not seen. */
function substitutedInto({ look, tree }: Scene, shell: ProcessReading, child: ProcessReading): ProcessReading[] {
  const readsOne = ({ pid }: ProcessReading): boolean => look.argvOf(pid).some((word) => SUBSTITUTED.test(word));
  if (child.pgid !== shell.pgid || !writesToParent(look, child) || readsOne(child)) return [];
  return tree.childrenOf(shell).filter(readsOne);
}

async function judgeShell(scene: Scene, shell: ProcessReading, child: ProcessReading): Promise<Reaction> {
  const { look, tree, going } = scene;
  const source = shellSourceOf(look.argvOf(shell.pid));
  if (!source) return {};
  const readers = substitutedInto(scene, shell, child);
  if (!source.path && !source.line) {
    const keeper = tree.parentOf(shell)?.kind ?? '';
    const hasJobControl = [child, ...readers].some(({ pgid }) => pgid !== shell.pgid);
    if (look.terminalOf(shell.pid) !== undefined && (hasJobControl || PROMPT_KEEPERS.has(keeper))) {
      const isAwaited = [child, ...readers].some(({ pid }) => look.isForeground(pid)) || look.isInBuiltin(shell.pid);
      return { readers, prompts: isAwaited ? [shell] : [] };
    }
    if (SHELL_KEEPERS.has(keeper) || PROMPT_KEEPERS.has(keeper)) return { readers };
  }
  const script = await readShell(look, shell);
  const stages = stagesAround(child.pid, look.pipes);
  const others = tree.childrenOf(shell).filter((other) => !going.has(other) && !stages.includes(other.pid));
  const mayWait = mayWaitForJobs(script.text);
  // What it starts after a job in the background does not follow from that job's end, unless it waits for that.
  const hasMovedOn = readers.length === 0 && hasShellMovedOn(child, others, look.pipes);
  if (hasMovedOn && !mayWait && !mayPoll(script.text)) return {};
  const beside = others.map((other) => wordsIn(scene, other));
  if (goesOnAfter(script.text, wordsIn(scene, child), beside)) return { ends: true, readers, scripts: [script] };
  if (hasMovedOn || (others.length > 0 && mayWait)) return { readers };
  return { ends: true, readers, scripts: script.traps.mayWork ? [script] : [], doomed: killedByTrap(scene, script) };
}

/** A target that is a script, above another target. */
async function judgeTarget(scene: Scene, shell: ProcessReading): Promise<Reaction> {
  const job = scene.tree.childrenOf(shell).find((child) => scene.going.has(child));
  const script = job && (await readShell(scene.look, shell));
  if (!job || !script?.text || !(mayAct(script.traps) || script.signal !== 'SIGTERM')) return {};
  return {
    trapping: [script.skipsTrap ? { ...script, signal: 'SIGTERM' } : script],
    scripts: script.skipsTrap && goesOnAfter(script.text, wordsIn(scene, job), []) ? [script] : [],
    doomed: script.traps.kills === 'group' ? killedByTrap(scene, script) : [],
  };
}

/** Climbs from the targets for as long as each parent ends with its child. Adds those to `going`. */
async function findReactions(scene: Scene, passesPrograms: boolean): Promise<Reaction[]> {
  const { look, tree, going } = scene;
  const shells = [...going].filter(({ kind }) => kind === 'shell');
  const reactions = await Promise.all(shells.map((shell) => judgeTarget(scene, shell)));
  // What is above a waiting program may serve much else, as a notebook's server does, so a line has only one.
  const abovePrograms = new Set<ProcessReading>();
  // The loop also visits what is added during it.
  for (const child of going) {
    const parent = tree.parentOf(child);
    if (!parent || going.has(parent) || look.protectedPids.has(parent.pid)) continue;
    const isShell = parent.kind === 'shell';
    const mayPass = passesPrograms && !abovePrograms.has(child);
    const reaction = isShell ? await judgeShell(scene, parent, child) : judgeProgram(look, parent, mayPass);
    if (abovePrograms.has(child) || (!isShell && reaction.scripts?.length)) abovePrograms.add(parent);
    if (reaction.ends) going.add(parent);
    if (reaction.ends && !isShell && child.kind === 'shell' && !shells.includes(child))
      reaction.failing = [await readShell(look, child)];
    reactions.push(reaction);
  }
  return reactions;
}

function atRiskWith(scene: Scene, script: Script): ProcessReading[] {
  const { look, tree } = scene;
  const terminal = look.terminalOf(script.pid);
  const leadsTerminal = terminal !== undefined && terminal !== look.terminalOf(script.ppid);
  return [
    ...(mayAct(script.traps) ? tree.withDescendants(childrenOf(tree, script)) : []),
    ...killedByTrap(scene, script),
    ...(leadsTerminal ? look.processes.filter(({ pid }) => look.terminalOf(pid) === terminal) : []),
  ];
}

/** A parent reads its child's pipe on a descriptor that is not seen. */
function writesToParent({ pipes }: Look, { pid, ppid }: ProcessReading): boolean {
  const isOwnPipe = (pipe: string): boolean =>
    !pipes.some((end) => end.pipe === pipe && (end.isInput || end.pid === ppid));
  return pipes.some((end) => end.pid === pid && !end.isInput && isOwnPipe(end.pipe));
}

/** Without `passesPrograms`, the line ends below the first program that waits for it, which may have much else to do. */
export async function findKnockOn(look: Look, members: ListedProcess[], passesPrograms = true): Promise<KnockOn> {
  const targets = findAgain(look, members);
  const scene = { look, tree: new ProcessTree(look.processes), going: new Set(targets) };
  const { tree, going } = scene;
  const reactions = await findReactions(scene, passesPrograms);
  const scripts = reactions.flatMap((one) => one.scripts ?? []);

  const isWork = (one: ProcessReading): boolean => one.kind !== 'search' && hasMoreToDo(one, look.processes);
  const workIn = (some: ProcessReading[]): ProcessReading[] =>
    [...new Set(some)].filter((one) => !going.has(one) && isWork(one));
  const pids = Array.from(going, ({ pid }) => pid);
  const cutOff = (direction: 'upstream' | 'downstream'): ProcessReading[] =>
    workIn(stagesCutOff(pids, direction, look.pipes).flatMap((pid) => tree.get(pid) ?? []));
  // Most children that write to their parent are only its helpers.
  const keptChildren = targets.flatMap((target) =>
    tree.childrenOf(target).filter((child) => look.protectedPids.has(child.pid) && writesToParent(look, child)),
  );
  const writers = [...new Set([...cutOff('upstream'), ...keptChildren])];
  const readers = workIn([...cutOff('downstream'), ...reactions.flatMap((one) => one.readers ?? [])]);
  const doomed = workIn(reactions.flatMap((one) => one.doomed ?? []));
  const named = new Set([...tree.withDescendants(targets), ...writers, ...readers, ...doomed]);
  return {
    scripts: scripts.sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid),
    prompts: [...new Set(reactions.flatMap((one) => one.prompts ?? []))],
    trapping: reactions.flatMap((one) => one.trapping ?? []),
    failing: reactions.flatMap((one) => one.failing ?? []).filter(({ pid }) => !scripts.some((one) => one.pid === pid)),
    writers,
    readers,
    doomed,
    endangered: workIn(scripts.flatMap((script) => atRiskWith(scene, script))).filter((one) => !named.has(one)),
  };
}
