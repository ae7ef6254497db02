// What Linux processes hold open, from `/proc/PID/fd`.
import { constants, promises as fs } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { tryList, tryReadLink } from '../../store/files.ts';
import { isTerminal } from '../facts.ts';
import type { IoCounters, OpenFile, PipeEnd, PortUse, ProcessIo } from '../types.ts';
import { ONE_READ, readKernelFile, sumOfFields, withoutDeletedMark } from './kernel-files.ts';
import { parseProcStat } from './stat.ts';
import { readPortUses, readTcpSockets } from './tcp.ts';

export const DESCRIPTOR_LIMIT = 20_000;
/** Both ends of a connection on every port. */
const SOCKET_LIMIT = 2 ** 17;
const DESCRIPTORS_PER_TURN = 1000;

export const isOnAVolume = (target: string): boolean => /^\/(?!dev\/(?!shm\/)|proc\/|sys\/|memfd:|SYSV)/.test(target);

/** Reads only links, which never touches the files' own file systems, and lets the loop run in between. */
async function walk(
  proc: string,
  pids: number[],
  visit: (pid: number, fd: string, target: string) => void,
  limit = DESCRIPTOR_LIMIT,
): Promise<void> {
  let seen = 0;
  for (const pid of pids) {
    for (const fd of tryList(`${proc}/${pid}/fd`).slice(0, limit)) {
      visit(pid, fd, tryReadLink(`${proc}/${pid}/fd/${fd}`) ?? '');
      if (++seen % DESCRIPTORS_PER_TURN === 0) await nextTurn();
    }
  }
}

function isOpenForWriting(fdinfo: string | undefined): boolean {
  const flags = Number.parseInt(/^flags:\s+([0-7]+)/m.exec(fdinfo ?? '')?.[1] ?? '0', 8);
  return (flags & (constants.O_WRONLY | constants.O_RDWR)) !== 0;
}

export async function readOpenFiles(proc: string, pids: number[]): Promise<OpenFile[]> {
  const files: OpenFile[] = [];
  await walk(proc, pids, (pid, fd, target) => {
    if (!isOnAVolume(target)) return;
    const path = withoutDeletedMark(target);
    const deleted = path !== target;
    if (deleted || isOpenForWriting(readKernelFile(`${proc}/${pid}/fdinfo/${fd}`, 256))) {
      files.push({ pid, path, deleted, handle: `${proc}/${pid}/fd/${fd}` });
    }
  });
  return files;
}

export function readIoBytes(proc: string, pids: number[]): Map<number, IoCounters> {
  const counters = new Map<number, IoCounters>();
  for (const pid of pids) {
    const text = readKernelFile(`${proc}/${pid}/io`, ONE_READ);
    if (text)
      counters.set(pid, {
        bytes: sumOfFields(text, ['rchar:', 'wchar:']),
        calls: sumOfFields(text, ['syscr:', 'syscw:']),
        written: sumOfFields(text, ['wchar:']),
      });
  }
  return counters;
}

export async function readIo(proc: string, pids: number[]): Promise<Map<number, ProcessIo>> {
  const counters = readIoBytes(proc, pids);
  const found = new Map<number, ProcessIo>(
    pids.map((pid) => [pid, { sockets: [], ioBytes: counters.get(pid)?.bytes }]),
  );
  const held: [io: ProcessIo, socket: string][] = [];
  await walk(proc, pids, (pid, fd, target) => {
    const io = found.get(pid) as ProcessIo;
    if (target.startsWith('socket:')) held.push([io, target]);
    const isFile = isOnAVolume(target);
    if (fd === '0' && isFile) io.input = 'file';
    if (fd === '0' && target.startsWith('pipe:')) io.input = 'pipe';
    if (fd === '0' && target.startsWith('socket:')) io.input = 'socket';
    if (fd === '0' && /^(pipe|socket):/.test(target)) io.inputId = target;
    if (Number(fd) > 2 && target.startsWith('pipe:')) io.pipeIds = [...(io.pipeIds ?? []), target];
    if (target === '/dev/tty' || (fd === '0' && isTerminal(target))) io.readsTerminal = true;
    if (fd === '1' && target === '/dev/null') io.discardsOutput = true;
    const isNamed = isFile && withoutDeletedMark(target) === target;
    if (fd === '1' && isFile && !isNamed) io.hiddenOutputs = [];
    if ((fd === '1' || fd === '2') && isNamed) io[fd === '1' ? 'output' : 'errors'] = target;
  });
  const hiding = pids.filter((pid) => found.get(pid)?.hiddenOutputs);
  for (const { pid, path, deleted } of await readOpenFiles(proc, hiding))
    if (!deleted) found.get(pid)?.hiddenOutputs?.push(path);
  const sockets = held.length > 0 ? await readTcpSockets(proc) : undefined;
  for (const [io, name] of held) {
    const socket = sockets?.get(name);
    if (socket) io.sockets.push(socket);
  }
  for (const [pid, io] of found) {
    const input = io.input === 'file' ? await fs.stat(`${proc}/${pid}/fd/0`).catch(() => undefined) : undefined;
    if (input?.isFIFO()) io.input = 'pipe';
  }
  return found;
}

export function readPipeEnds(proc: string, pid: number): PipeEnd[] {
  return [0, 1, 2].flatMap((fd) => {
    const pipe = tryReadLink(`${proc}/${pid}/fd/${fd}`);
    return pipe?.startsWith('pipe:') ? { pid, pipe, isInput: fd === 0 } : [];
  });
}

/** A pseudo-terminal lasts as long as somebody holds its master side. */
export async function countPtys(proc: string, pids: number[]): Promise<Map<number, number>> {
  const counts = new Map<number, number>();
  await walk(proc, pids, (pid, _fd, target) => {
    if (target === '/dev/ptmx' || target === '/dev/pts/ptmx') counts.set(pid, (counts.get(pid) ?? 0) + 1);
  });
  return counts;
}

export async function countOpenFiles(proc: string, pids: number[]): Promise<Map<number, number>> {
  const counts = new Map<number, number>();
  for (const pid of pids) counts.set(pid, (await fs.readdir(`${proc}/${pid}/fd`).catch(() => [])).length);
  return counts;
}

/** Every socket of this network namespace, with the first of `pids` that holds it. */
export async function listPortUses(proc: string, pids: number[]): Promise<PortUse[]> {
  const holders = new Map<string, number>();
  const note = (pid: number, _fd: string, target: string): void => {
    if (target.startsWith('socket:') && !holders.has(target)) holders.set(target, pid);
  };
  const uses = await readPortUses(proc);
  await walk(proc, pids, note, SOCKET_LIMIT);
  return uses.map(({ name, ...use }) => ({ ...use, pid: holders.get(name) }));
}

const INOTIFY = 'anon_inode:inotify';

/** The descriptors of its inotify instances, without those that a fork shares with its parent. */
export async function listWatchers(proc: string, pid: number): Promise<string[]> {
  const fds: string[] = [];
  await walk(proc, [pid], (_pid, fd, target) => target === INOTIFY && fds.push(fd));
  const stat = fds.length > 0 ? parseProcStat(readKernelFile(`${proc}/${pid}/stat`) ?? '') : undefined;
  return stat?.isFork ? fds.filter((fd) => tryReadLink(`${proc}/${stat.ppid}/fd/${fd}`) !== INOTIFY) : fds;
}
