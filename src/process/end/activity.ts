// The signs that a process may be saving.

import { tryStat } from '../../store/files.ts';
import type { ProcessFacts } from '../facts.ts';
import { processTable } from '../table.ts';
import type { OpenFile } from '../types.ts';

/** In one grace period: more than a runtime writes to wake itself. */
const SAVING_BYTES = 128;

/** Something that a save may go through. Its key is the same for as long as it stays open. */
export interface Channel {
  pid: number;
  key: string;
  /** A file with nothing in it yet. */
  isEmpty?: boolean;
}

export async function readWritten(pids: number[]): Promise<Map<number, number>> {
  const counters = await processTable.readIoBytes(pids).catch(() => []);
  return new Map([...counters].map(([pid, { written, bytes }]) => [pid, written ?? bytes]));
}

/** Those that have written more than a little since `before`. */
export async function readWriters(before: Map<number, number>): Promise<number[]> {
  const now = await readWritten([...before.keys()]);
  return [...now].flatMap(([pid, bytes]) => (bytes - (before.get(pid) ?? bytes) >= SAVING_BYTES ? pid : []));
}

/** The files that they have open for writing, but for their standard error, which is a log. */
export async function readWorkFiles(pids: number[]): Promise<OpenFile[]> {
  const files = pids.length > 0 ? await processTable.readOpenFiles(pids).catch(() => []) : [];
  const logs = files.flatMap(({ handle, path }) => (handle?.endsWith('/fd/2') ? path : []));
  return files.filter(({ path }) => !logs.includes(path));
}

export async function readFiles(pids: number[]): Promise<Channel[]> {
  return (await readWorkFiles(pids)).map(({ pid, path, handle, bytes }) => ({
    pid,
    key: `${pid} ${path}`,
    isEmpty: (bytes ?? tryStat(handle)?.size) === 0,
  }));
}

/** Their connections, and their children among `family`. A shell's `sleep` is none. */
export async function readOtherChannels(pids: number[], family: ProcessFacts[]): Promise<Channel[]> {
  const io = pids.length > 0 ? await processTable.readIo(pids).catch(() => []) : [];
  const children = family.filter(({ ppid, name }) => pids.includes(ppid) && name !== 'sleep');
  return [
    ...[...io].flatMap(([pid, { sockets }]) =>
      sockets.map((one) => ({ pid, key: `${pid} ${one.port} ${one.peerPort}` })),
    ),
    ...children.map(({ ppid, instanceId }) => ({ pid: ppid, key: instanceId })),
  ];
}
