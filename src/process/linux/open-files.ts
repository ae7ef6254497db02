// What Linux processes hold open, from `/proc/PID/fd`.
import { constants, promises as fs } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { tryList, tryReadLink } from '../../store/files.ts';
import type { IoCounters, OpenFile, PipeEnd, ProcessIo } from '../types.ts';
import { ONE_READ, readKernelFile, sumOfFields, withoutDeletedMark } from './kernel-files.ts';
import { readTcpSockets } from './tcp.ts';

const DESCRIPTOR_LIMIT = 20_000;
const DESCRIPTORS_PER_TURN = 1000;
const TERMINAL = /^\/dev\/(pts\/|tty)/;

const isOnAVolume = (target: string): boolean => /^\/(?!dev\/(?!shm\/)|proc\/|sys\/|memfd:|SYSV)/.test(target);

/** Reads only links, which never touches the files' own file systems, and lets the loop run in between. */
async function walk(
  proc: string,
  pids: number[],
  visit: (pid: number, fd: string, target: string) => void,
): Promise<void> {
  let seen = 0;
  for (const pid of pids) {
    for (const fd of tryList(`${proc}/${pid}/fd`).slice(0, DESCRIPTOR_LIMIT)) {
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
    if (target === '/dev/tty' || (fd === '0' && TERMINAL.test(target))) io.readsTerminal = true;
    if (fd === '1' && isFile && withoutDeletedMark(target) === target) io.output = target;
  });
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
