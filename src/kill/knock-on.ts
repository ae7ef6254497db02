// What else a kill reaches, which no verdict shows: the script that waits for a target, and the rest of its pipeline.

import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { hasShellMovedOn, stagesAround } from '../process/pipes.ts';
import { ProcessTree } from '../process/tree.ts';
import type { PipeEnd } from '../process/types.ts';
import { findProgram, isWrapper } from '../programs/catalogue.ts';
import { shellSourceOf } from '../programs/classify.ts';
import { goesOnAfter, trapsOf, waitsForJobs } from '../programs/shell/next-steps.ts';
import { hasMoreToDo, isPassive } from '../signals/disposable.ts';
import { findAgain, type Look } from './look.ts';
import { groupKilledBy, type Script, scriptOf, textOf } from './script.ts';

export interface KnockOn {
  /** Each would take the end for a result and go on, as in `ffmpeg -i "$f" …; rm "$f"`. The outermost comes first. */
  scripts: Script[];
  /** The same, where somebody typed the line. Such a shell drops the line on INT, and stays. */
  prompts: ProcessReading[];
  /** Targets that are scripts with a trap, above other targets. The trap must wait until those have ended. */
  trapping: Script[];
  /** Work that would die with a target: of a broken pipe, or by the trap of a script that then ends. */
  writers: ProcessReading[];
  /** Work that would take what it has got for the whole, as `sponge` does. */
  readers: ProcessReading[];
  /** Other work of those scripts, which their trap or the closing of their terminal may end. */
  endangered: ProcessReading[];
}

export const NO_KNOCK_ON: KnockOn = {
  scripts: [],
  trapping: [],
  prompts: [],
  writers: [],
  readers: [],
  endangered: [],
};

/** What a kill of the whole line ends besides its targets. */
export const restOfLine = ({ scripts, writers, readers }: KnockOn): ProcessReading[] => [
  ...scripts,
  ...readers,
  ...writers,
];

/** It ends when its command is ended, as `timeout`, `xargs` and `make` do. */
const failsWithChild = (one: ProcessReading): boolean => isPassive(one) || isWrapper(one.name) || one.kind === 'build';

const isInterpreter = (name: string): boolean => !!findProgram(name)?.runtime;

/** These keep a shell for all their commands. */
const SHELL_KEEPERS = new Set(['agent', 'host', 'mcp', 'terminal', 'editor']);

/** The stages on one side of these, as far as each pipe on the way has nobody else at this end. */
function cutOff({ pipes }: Look, going: Set<number>, direction: 'upstream' | 'downstream'): Set<number> {
  const isUpstream = direction === 'upstream';
  const near = pipes.filter(({ isInput }) => isInput === isUpstream);
  const far = pipes.filter(({ isInput }) => isInput !== isUpstream);
  const lost = new Set(going);
  for (const pid of lost) {
    const isLeft = ({ pipe }: PipeEnd): boolean => near.every((end) => end.pipe !== pipe || lost.has(end.pid));
    const left = near.filter((end) => end.pid === pid && isLeft(end)).map(({ pipe }) => pipe);
    for (const end of far) if (left.includes(end.pipe)) lost.add(end.pid);
  }
  return new Set([...lost].filter((pid) => !going.has(pid)));
}

function writesToParent({ pipes }: Look, { pid, ppid }: ProcessReading): boolean {
  const isOwnPipe = (pipe: string): boolean =>
    !pipes.some((end) => end.pipe === pipe && (end.isInput || end.pid === ppid));
  return pipes.some((end) => end.pid === pid && !end.isInput && isOwnPipe(end.pipe));
}

interface Reach {
  /** The processes that are ended, and all those of their culprit, which the person has been shown. */
  members: ListedProcess[];
  shown: ListedProcess[];
  /** An unknown program that waits for a target counts as a script too. */
  countsPrograms: boolean;
}

export async function findKnockOn(look: Look, { members, shown, countsPrograms }: Reach): Promise<KnockOn> {
  const tree = new ProcessTree(look.processes);
  const targets = findAgain(look, members);
  const ofCulprit = new Set(findAgain(look, shown));
  const going = new Set(targets);
  const scripts = new Map<ProcessReading, Script>();
  const doomed = new Set<ProcessReading>();
  const prompts = new Set<ProcessReading>();
  const atRisk = new Set<ProcessReading>();
  const isSubshell = ({ pid, ppid }: ProcessReading): boolean => look.argvOf(pid).join() === look.argvOf(ppid).join();
  const wordsIn = (top: ProcessReading): string[] =>
    tree.withDescendants([top]).flatMap((one) => (isSubshell(one) ? [] : look.argvOf(one.pid)));

  /** The parent's children that are neither ended nor in this child's pipeline. */
  function othersOf(parent: ProcessReading, child: ProcessReading): ProcessReading[] {
    const stages = stagesAround(child.pid, look.pipes);
    return tree.childrenOf(parent).filter((other) => !going.has(other) && !stages.includes(other.pid));
  }

  /** With other children it is a launcher, whose jobs need have nothing to do with each other. */
  const isDriver = (parent: ProcessReading, child: ProcessReading): boolean =>
    parent.kind === 'other' &&
    isInterpreter(parent.name) &&
    !ofCulprit.has(parent) &&
    othersOf(parent, child).length === 0;

  function addScript(script: ProcessReading, text: string): void {
    const judged = scriptOf(look, script, text);
    scripts.set(script, judged);
    const terminal = look.terminalOf(script.pid);
    const leadsTerminal = terminal !== undefined && terminal !== look.terminalOf(script.ppid);
    const onTerminal = leadsTerminal ? look.processes.filter(({ pid }) => look.terminalOf(pid) === terminal) : [];
    const byTrap = judged.mayTrap ? [...tree.withDescendants([script]), ...groupKilledBy(look, script, text)] : [];
    for (const one of [...byTrap, ...onTerminal]) atRisk.add(one);
  }

  /** Returns whether the shell ends after its child, by itself or as one of `scripts`. */
  async function judgeShell(shell: ProcessReading, child: ProcessReading): Promise<boolean> {
    const source = shellSourceOf(look.argvOf(shell.pid));
    if (!source) return false;
    const readsInput = !source.path && !source.line;
    const hasJobControl = child.pgid !== shell.pgid && look.terminalOf(shell.pid) !== undefined;
    if (readsInput && hasJobControl && look.isForeground(child.pid)) prompts.add(shell);
    if (readsInput && (hasJobControl || SHELL_KEEPERS.has(tree.parentOf(shell)?.kind ?? ''))) return false;
    const text = await textOf(look, shell);
    const others = othersOf(shell, child);
    // What it starts after a job in the background does not follow from that job's end, unless it waits for that.
    if (hasShellMovedOn(child, others, look.pipes) && text !== '' && !waitsForJobs(text)) return false;
    if (!goesOnAfter(text, wordsIn(child), others.map(wordsIn))) {
      const killsJobs = !waitsForJobs(text) && /\bp?kill\b/.test(text) && trapsOf(text).some(({ onExit }) => onExit);
      if (killsJobs) for (const other of others) doomed.add(other);
      const group = killsJobs || others.length === 0 ? groupKilledBy(look, shell, text) : [];
      for (const one of group) doomed.add(one);
      return others.length === 0;
    }
    addScript(shell, text);
    return true;
  }

  const trapping: Script[] = [];
  for (const shell of targets.filter(({ kind }) => kind === 'shell')) {
    const text = await textOf(look, shell);
    const script = scriptOf(look, shell, text);
    const job = tree.childrenOf(shell).find((child) => going.has(child));
    if (!job || text === '' || !script.mayTrap) continue;
    const isStubborn = script.signal === 'SIGKILL';
    trapping.push(isStubborn ? { ...script, signal: 'SIGTERM' } : script);
    if (isStubborn && goesOnAfter(text, wordsIn(job), [])) addScript(shell, text);
    for (const one of groupKilledBy(look, shell, text)) doomed.add(one);
  }
  // The loop also visits what is added during it.
  for (const child of going) {
    const parent = tree.parentOf(child);
    if (!parent || going.has(parent) || look.protectedPids.has(parent.pid)) continue;
    if (parent.kind === 'shell') {
      if (await judgeShell(parent, child)) going.add(parent);
    } else if (failsWithChild(parent)) going.add(parent);
    else if (countsPrograms && isDriver(parent, child)) {
      addScript(parent, '');
      going.add(parent);
    }
  }

  const pids = new Set(Array.from(going, ({ pid }) => pid));
  const isWork = (one: ProcessReading): boolean => one.kind !== 'search' && hasMoreToDo(one, look.processes);
  const workIn = (stages: Set<number>): ProcessReading[] =>
    look.processes.filter((one) => stages.has(one.pid) && isWork(one));
  // A parent reads its child's pipe on a descriptor that is not seen. Most such children are only its helpers.
  const keptChildren = targets.flatMap((target) =>
    tree.childrenOf(target).filter((child) => look.protectedPids.has(child.pid) && writesToParent(look, child)),
  );
  const writers = [
    ...new Set([
      ...workIn(cutOff(look, pids, 'upstream')),
      ...[...doomed].filter((one) => !going.has(one) && isWork(one)),
      ...keptChildren,
    ]),
  ];
  const readers = workIn(cutOff(look, pids, 'downstream'));
  const named = new Set([...going, ...tree.withDescendants(targets), ...writers, ...readers]);
  return {
    trapping,
    scripts: [...scripts.values()].sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid),
    prompts: [...prompts],
    writers,
    readers,
    endangered: [...atRisk].filter((one) => !named.has(one) && isWork(one)),
  };
}
