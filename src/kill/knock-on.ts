// What else a kill reaches, which no verdict shows: the script that waits for a target, and the rest of its pipeline.

import { resolve } from 'node:path';
import { tryLook } from '../core/errors.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { KiB } from '../core/units.ts';
import type { ListedProcess } from '../core/verdict.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { signalAll } from '../process/end/signal.ts';
import { startedBefore } from '../process/facts.ts';
import { stagesAround } from '../process/pipes.ts';
import { processTable } from '../process/table.ts';
import { ProcessTree } from '../process/tree.ts';
import type { PipeEnd } from '../process/types.ts';
import { findProgram, isWrapper } from '../programs/catalogue.ts';
import { shellSourceOf } from '../programs/classify.ts';
import { goesOnAfter, traps, waitsForJobs } from '../programs/shell/next-steps.ts';
import { standingsWithout } from '../sessions/close/plan.ts';
import { scanProcesses } from '../sessions/one-off-scan.ts';
import { hasMoreToDo, isPassive } from '../signals/disposable.ts';
import { tryReadStart } from '../store/files.ts';
import type { Home } from '../store/home.ts';

/** A longer script counts as one that goes on. */
const SCRIPT_BYTES = 64 * KiB;

/** The processes as they are just before a kill. */
export interface Look {
  processes: ProcessReading[];
  /** Those that nobody may end, and those that the caller runs under. */
  protectedPids: Set<number>;
  pipes: PipeEnd[];
  argvOf(pid: number): string[];
  isForeground(pid: number): boolean;
  terminalOf(pid: number): string | undefined;
  /** The start of the file at a path in that process's arguments. */
  readScript(pid: number, path: string): Promise<string | undefined>;
}

export interface KnockOn {
  /** Each would take the end for a result and go on, as in `ffmpeg -i "$f" …; rm "$f"`. The outermost comes first. */
  scripts: ProcessReading[];
  /** The same, where somebody typed the line. Such a shell drops the line on INT, and stays. */
  prompts: ProcessReading[];
  /** Work that would die of the broken pipe. */
  writers: ProcessReading[];
  /** Work that would take what it has got for the whole, as `sponge` does. */
  readers: ProcessReading[];
  /** Other work of those scripts, which their trap or the closing of their terminal may end. */
  endangered: ProcessReading[];
}

export const NO_KNOCK_ON: KnockOn = { scripts: [], prompts: [], writers: [], readers: [], endangered: [] };

/** What a kill of the whole line ends besides its targets. */
export const restOfLine = ({ scripts, writers, readers }: KnockOn): ProcessReading[] => [
  ...scripts,
  ...readers,
  ...writers,
];

/** What cannot be seen adds nothing to a kill. */
export async function lookAround(home: Home): Promise<Look> {
  const scan = await scanProcesses(home).catch(() => undefined);
  const judged = scan ? [...standingsWithout([], scan).values()] : [];
  const spared = judged.flatMap(({ standing, reading }) => (standing === 'protected' ? reading : []));
  const above = tryLook(() => processTable.readAncestors(process.pid)) ?? [];
  return {
    processes: scan?.processes.filter(({ zombie }) => !zombie) ?? [],
    protectedPids: new Set([...spared, ...above].map(({ pid }) => pid)),
    pipes: tryLook(() => processTable.listPipeEnds()) ?? [],
    argvOf: (pid) => tryLook(() => processTable.readArguments(pid).argv) ?? [],
    isForeground: (pid) => !!tryLook(() => processTable.read([pid])[0]?.isForeground),
    terminalOf: (pid) => scan?.terminals.get(pid)?.path,
    async readScript(pid, path) {
      const folders = await processTable.readFolders([pid]).catch(() => undefined);
      return tryReadStart(resolve(folders?.get(pid) ?? '/', path), SCRIPT_BYTES);
    },
  };
}

export function findAgain({ processes }: Look, members: ListedProcess[]): ProcessReading[] {
  const identities = new Set(members.map(({ identity }) => identity));
  return processes.filter(({ identity }) => identity && identities.has(identity));
}

/** It ends when its command is ended, as `timeout`, `xargs` and `make` do. */
const failsWithChild = (one: ProcessReading): boolean => isPassive(one) || isWrapper(one.name) || one.kind === 'build';

const isInterpreter = (name: string): boolean => !!findProgram(name)?.runtime;

/** These keep a shell for all their commands. */
const SHELL_KEEPERS = new Set(['agent', 'host', 'mcp', 'terminal', 'editor']);

/** The stages on one side of these, as far as each pipe on the way has nobody else at this end. */
function cutOff({ pipes }: Look, going: Set<number>, direction: 'upstream' | 'downstream'): Set<number> {
  const [near, far] = [true, false].map((isNear) =>
    pipes.filter(({ isInput }) => (isInput === (direction === 'upstream')) === isNear),
  ) as [PipeEnd[], PipeEnd[]];
  const lost = new Set(going);
  for (const pid of lost) {
    const isLeft = ({ pipe }: PipeEnd): boolean => near.every((end) => end.pipe !== pipe || lost.has(end.pid));
    const left = near.filter((end) => end.pid === pid && isLeft(end)).map(({ pipe }) => pipe);
    for (const end of far) if (left.includes(end.pipe)) lost.add(end.pid);
  }
  return new Set([...lost].filter((pid) => !going.has(pid)));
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
  const scripts = new Set<ProcessReading>();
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

  function addScript(script: ProcessReading, hasTrap: boolean): void {
    scripts.add(script);
    const terminal = look.terminalOf(script.pid);
    const leadsTerminal = terminal !== undefined && terminal !== look.terminalOf(script.ppid);
    const onTerminal = leadsTerminal ? look.processes.filter(({ pid }) => look.terminalOf(pid) === terminal) : [];
    for (const one of [...(hasTrap ? tree.withDescendants([script]) : []), ...onTerminal]) atRisk.add(one);
  }

  /** Returns whether the shell ends after its child, by itself or as one of `scripts`. */
  async function judgeShell(shell: ProcessReading, child: ProcessReading): Promise<boolean> {
    const source = shellSourceOf(look.argvOf(shell.pid));
    if (!source) return false;
    const readsInput = !source.path && !source.line;
    const hasJobControl = child.pgid !== shell.pgid && look.terminalOf(shell.pid) !== undefined;
    if (readsInput && hasJobControl && look.isForeground(child.pid)) prompts.add(shell);
    if (readsInput && (hasJobControl || SHELL_KEEPERS.has(tree.parentOf(shell)?.kind ?? ''))) return false;
    const text = (source.path ? await look.readScript(shell.pid, source.path) : source.line) ?? '';
    const others = othersOf(shell, child);
    // What it starts after a job in the background does not follow from that job's end, unless it waits for that.
    const hasMovedOn = others.some((other) => startedBefore(child.identity ?? '', other.identity ?? ''));
    if (hasMovedOn && text !== '' && !waitsForJobs(text)) return false;
    if (!goesOnAfter(text, wordsIn(child), others.map(wordsIn))) return others.length === 0;
    addScript(shell, text === '' || traps(text, 'EXIT') || traps(text, 'TERM'));
    return true;
  }

  // The loop also visits what is added during it.
  for (const child of going) {
    const parent = tree.parentOf(child);
    if (!parent || going.has(parent) || look.protectedPids.has(parent.pid)) continue;
    if (parent.kind === 'shell') {
      if (await judgeShell(parent, child)) going.add(parent);
    } else if (failsWithChild(parent)) going.add(parent);
    else if (countsPrograms && isDriver(parent, child)) {
      addScript(parent, true);
      going.add(parent);
    }
  }

  const pids = new Set(Array.from(going, ({ pid }) => pid));
  const isWork = (one: ProcessReading): boolean => one.kind !== 'search' && hasMoreToDo(one, look.processes);
  const workIn = (stages: Set<number>): ProcessReading[] =>
    look.processes.filter((one) => stages.has(one.pid) && isWork(one));
  const writers = workIn(cutOff(look, pids, 'upstream'));
  const readers = workIn(cutOff(look, pids, 'downstream'));
  const named = new Set([...going, ...tree.withDescendants(targets), ...writers, ...readers]);
  return {
    scripts: [...scripts].sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid),
    prompts: [...prompts],
    writers,
    readers,
    endangered: [...atRisk].filter((one) => !named.has(one) && isWork(one)),
  };
}

/** Ends these lines as Ctrl-C would, around `end`. No shell is waited for: one with a trap runs it only after its command. */
export async function cutShort<Result>(lines: KnockOn[], end: () => Promise<Result>, kernel: Kernel): Promise<Result> {
  for (const { scripts, prompts, readers } of lines) {
    signalAll([...scripts, ...readers], 'SIGTERM', kernel);
    signalAll(prompts, 'SIGINT', kernel);
  }
  const result = await end();
  // Last, or the target would seem to have left by itself.
  for (const { writers } of lines) signalAll(writers, 'SIGTERM', kernel);
  return result;
}
