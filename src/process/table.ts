import { tryLook } from '../core/errors.ts';
import { realMac } from './darwin/mac.ts';
import { DarwinProcessTable } from './darwin/table.ts';
import type { ProcessFacts } from './facts.ts';
import { LinuxProcessTable } from './linux/table.ts';
import type { PipeEnd, ProcessTable } from './types.ts';

/** The processes of this machine. It reads nothing until it is asked. */
export const processTable: ProcessTable =
  process.platform === 'darwin' ? new DarwinProcessTable(realMac) : new LinuxProcessTable();

/** A sandbox may forbid a look at processes, and our work must go on all the same. */
export const tryListProcesses = (): ProcessFacts[] => tryLook(() => processTable.list()) ?? [];
export const tryListPipeEnds = (): PipeEnd[] => tryLook(() => processTable.listPipeEnds()) ?? [];

export const namedPipesOf = (holders: { pid: number }[], among: { pid: number }[]): PipeEnd[] =>
  processTable.listNamedPipes?.(
    holders.map(({ pid }) => pid),
    among.map(({ pid }) => pid),
  ) ?? [];

/** It has a handler for the signal, or that cannot be told, as on a Mac. */
export const mayCatchSignal = (pid: number, name: NodeJS.Signals): boolean =>
  processTable.mayHandleSignal(pid, name) && !processTable.ignoresSignal(pid, name);

/** The path of its standard input. */
export const inputOf = (pid: number): string | undefined => tryLook(() => processTable.readStreams(pid)[0]);
