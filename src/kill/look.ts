// A fresh look at the processes, since a verdict has no pipes or scripts, and can be half a minute old.

import { tryLook } from '../core/errors.ts';
import { groupBy } from '../core/lists.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { readWorkFiles } from '../process/end/activity.ts';
import { prepareForSaves } from '../process/end/saving.ts';
import { START_SLACK_MS } from '../process/facts.ts';
import { hasChosenToIgnoreCtrlC } from '../process/nohup.ts';
import { inputOf, mayCatchSignal, namedPipesOf, processTable, tryListPipeEnds } from '../process/table.ts';
import { ProcessTree } from '../process/tree.ts';
import type { OpenFile, PipeEnd } from '../process/types.ts';
import { findProgram } from '../programs/catalogue.ts';
import { argvOf, readScript } from '../programs/shell/running-script.ts';
import { standingsWithout } from '../sessions/close/plan.ts';
import type { Scan } from '../sessions/one-off-scan.ts';
import { tryStat } from '../store/files.ts';
import { isInLineMode } from './terminal.ts';

/** The processes as they are just before a kill. */
export interface Look {
  processes: ProcessReading[];
  /** Those that nobody may end, and those that the caller runs under. */
  protectedPids: Set<number>;
  /** Those of them that the person marked with `keep`. */
  keptPids: Set<number>;
  pipes: PipeEnd[];
  namedPipesOf(targets: ProcessReading[]): PipeEnd[];
  argvOf(pid: number): string[];
  isForeground(pid: number): boolean;
  /** For a shell that has its terminal: it is in the middle of a line, as in `wait`. */
  isInLineMode(pid: number): boolean;
  mayHandleTerm(pid: number): boolean;
  catchesTerm?(pid: number): boolean;
  catchesInterrupt?(pid: number): boolean;
  hasChosenToIgnoreCtrlC?: typeof hasChosenToIgnoreCtrlC;
  terminalOf(pid: number): string | undefined;
  inputOf?(pid: number): string | undefined;
  ignoresHangup(pid: number): boolean;
  /** The start of the file at a path in that process's arguments. */
  readScript(pid: number, path: string): string | undefined;
  /** By PID, for what runs below `make`: the files open for writing that were there before it started. */
  olderFiles?: Map<number, string[]>;
  prepareForSaves: typeof prepareForSaves;
}

async function readOlderFiles(processes: ProcessReading[]): Promise<Map<number, string[]>> {
  const tree = new ProcessTree(processes);
  const makes = processes.filter(({ name }) => findProgram(name)?.tool === 'make');
  const open = await readWorkFiles(tree.withDescendants(makes).map(({ pid }) => pid));
  // What make itself holds is its log.
  const logs = open.flatMap(({ pid, path }) => (makes.some((make) => make.pid === pid) ? path : []));
  const isOlder = ({ pid, path }: OpenFile): boolean =>
    (tryStat(path)?.birthtimeMs ?? Number.POSITIVE_INFINITY) < (tree.get(pid)?.startedAt ?? 0) - START_SLACK_MS;
  const files = open.filter((file) => !logs.includes(file.path) && isOlder(file));
  return new Map([...groupBy(files, ({ pid }) => pid)].map(([pid, own]) => [pid, own.map(({ path }) => path)]));
}

/** What cannot be seen adds nothing to a kill. */
export async function lookAround(scan: Scan | undefined): Promise<Look> {
  const olderFiles = await readOlderFiles(scan?.processes ?? []);
  const judged = scan ? [...standingsWithout([], scan).values()] : [];
  const spared = judged.flatMap(({ standing, reading }) => (standing === 'protected' ? reading : []));
  const above = tryLook(() => processTable.readAncestors(process.pid)) ?? [];
  const terminalOf = (pid: number): string | undefined => scan?.terminals.get(pid)?.path;
  return {
    processes: scan?.processes.filter(({ zombie }) => !zombie) ?? [],
    protectedPids: new Set([...spared, ...above].map(({ pid }) => pid)),
    keptPids: new Set(judged.flatMap(({ isKept, reading }) => (isKept ? reading.pid : []))),
    pipes: tryListPipeEnds(),
    namedPipesOf: (targets) => namedPipesOf(targets, scan?.processes ?? []),
    argvOf,
    isForeground: (pid) => !!tryLook(() => processTable.read([pid])[0]?.isForeground),
    isInLineMode: (pid) => isInLineMode(terminalOf(pid) ?? ''),
    mayHandleTerm: (pid) => processTable.mayHandleSignal(pid, 'SIGTERM'),
    hasChosenToIgnoreCtrlC,
    catchesTerm: (pid) => mayCatchSignal(pid, 'SIGTERM'),
    catchesInterrupt: (pid) => mayCatchSignal(pid, 'SIGINT'),
    terminalOf,
    inputOf,
    ignoresHangup: (pid) => !!scan?.terminals.get(pid)?.ignoresHangup,
    readScript,
    olderFiles,
    prepareForSaves,
  };
}

export function findAgain({ processes }: Look, members: ListedProcess[]): ProcessReading[] {
  const identities = new Set(members.map(({ identity }) => identity));
  return processes.filter(({ identity }) => identity && identities.has(identity));
}
