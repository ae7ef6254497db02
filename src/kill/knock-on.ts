// What else a kill reaches, which no verdict shows: the script that waits for a target, and the rest of its pipeline.

import { resolve } from 'node:path';
import { tryLook } from '../core/errors.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { KiB } from '../core/units.ts';
import type { ListedProcess } from '../core/verdict.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { signalAll } from '../process/end/signal.ts';
import { stagesAround, stagesFrom } from '../process/pipes.ts';
import { processTable } from '../process/table.ts';
import { ProcessTree } from '../process/tree.ts';
import type { PipeEnd } from '../process/types.ts';
import { isWrapper } from '../programs/catalogue.ts';
import { shellSourceOf } from '../programs/classify.ts';
import { goesOnAfter, traps } from '../programs/shell/next-steps.ts';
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
  /** The start of the file at a path in that process's arguments. */
  readScript(pid: number, path: string): Promise<string | undefined>;
}

export interface Script extends ProcessReading {
  /** It would run its trap on TERM, and then go on. */
  trapsTerm: boolean;
}

export interface KnockOn {
  /** Each would take the end for a result and go on, as in `ffmpeg -i "$f" …; rm "$f"`. The outermost comes first. */
  scripts: Script[];
  /** The same, where somebody typed the line. Such a shell drops the line on INT, and stays. */
  prompts: ProcessReading[];
  /** Work that would die of the broken pipe. */
  writers: ProcessReading[];
  /** Work that would take what it has got for the whole, as `sponge` does. */
  readers: ProcessReading[];
}

export const NO_KNOCK_ON: KnockOn = { scripts: [], prompts: [], writers: [], readers: [] };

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

/** It ends when its command does, as `timeout`, `flock` and `xargs` do. */
const onlyWaits = (one: ProcessReading): boolean => isPassive(one) || isWrapper(one.name);

/** The stages on one side of these, where the pipe between has nobody else at this end. */
function cutOff({ pipes }: Look, going: Set<number>, direction: 'upstream' | 'downstream'): Set<number> {
  const ownEnds = pipes.filter(({ isInput }) => isInput === (direction === 'upstream'));
  const held = new Set(ownEnds.flatMap(({ pid, pipe }) => (going.has(pid) ? [] : pipe)));
  const leaving = ownEnds.filter(({ pid, pipe }) => going.has(pid) && !held.has(pipe));
  return new Set(leaving.flatMap(({ pid }) => stagesFrom(pid, direction, pipes)).filter((pid) => !going.has(pid)));
}

export async function findKnockOn(look: Look, members: ListedProcess[]): Promise<KnockOn> {
  const tree = new ProcessTree(look.processes);
  const targets = findAgain(look, members);
  const going = new Set(targets);
  const scripts = new Map<number, Script>();
  const prompts = new Set<ProcessReading>();
  const isSubshell = ({ pid, ppid }: ProcessReading): boolean => look.argvOf(pid).join() === look.argvOf(ppid).join();
  const wordsIn = (top: ProcessReading): string[] =>
    tree.withDescendants([top]).flatMap((one) => (isSubshell(one) ? [] : look.argvOf(one.pid)));

  /** Returns whether the shell ends after its child, by itself or as one of `scripts`. */
  async function judgeShell(shell: ProcessReading, child: ProcessReading): Promise<boolean> {
    const source = shellSourceOf(look.argvOf(shell.pid));
    if (!source) return false;
    const readsInput = !source.path && !source.line;
    if (readsInput && look.isForeground(child.pid) && child.pgid !== shell.pgid) prompts.add(shell);
    // One that a shell did not start, as for a here-document, is a person's or an agent's lasting shell.
    const isLasting = child.pgid !== shell.pgid || tree.parentOf(shell)?.kind !== 'shell';
    if (readsInput && isLasting) return false;
    const text = (source.path ? await look.readScript(shell.pid, source.path) : source.line) ?? '';
    const beside = tree.childrenOf(shell).flatMap((other) => (other === child ? [] : [wordsIn(other)]));
    if (!goesOnAfter(text, wordsIn(child), beside)) return beside.length === 0 || isPipeline(shell, child);
    scripts.set(shell.pid, { ...shell, trapsTerm: traps(text, 'TERM') });
    return true;
  }

  function isPipeline(shell: ProcessReading, child: ProcessReading): boolean {
    const stages = [child.pid, ...stagesAround(child.pid, look.pipes)];
    return tree.childrenOf(shell).every((other) => going.has(other) || stages.includes(other.pid));
  }

  // The loop also visits what is added during it.
  for (const child of going) {
    const parent = tree.parentOf(child);
    if (!parent || going.has(parent) || look.protectedPids.has(parent.pid) || !onlyWaits(parent)) continue;
    if (parent.kind !== 'shell' || (await judgeShell(parent, child))) going.add(parent);
  }

  const pids = new Set(Array.from(going, ({ pid }) => pid));
  const workIn = (stages: Set<number>): ProcessReading[] =>
    look.processes.filter((one) => stages.has(one.pid) && one.kind !== 'search' && hasMoreToDo(one, look.processes));
  return {
    scripts: [...scripts.values()].sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid),
    prompts: [...prompts],
    writers: workIn(cutOff(look, pids, 'upstream')),
    readers: workIn(cutOff(look, pids, 'downstream')).filter(({ pid }) => !look.protectedPids.has(pid)),
  };
}

/** Ends these lines as Ctrl-C would, around `end`. No shell is waited for: one with a trap runs it only after its command. */
export async function cutShort<Result>(lines: KnockOn[], end: () => Promise<Result>, kernel: Kernel): Promise<Result> {
  for (const { scripts, prompts, readers } of lines) {
    for (const script of scripts) signalAll([script], script.trapsTerm ? 'SIGKILL' : 'SIGTERM', kernel);
    signalAll(readers, 'SIGTERM', kernel);
    signalAll(prompts, 'SIGINT', kernel);
  }
  const result = await end();
  // Last, or the target would seem to have left by itself.
  for (const { writers } of lines) signalAll(writers, 'SIGTERM', kernel);
  return result;
}
