import { constants, readdirSync, readlinkSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { OpenFile, Ties } from '../platform.ts';
import { readKernelFile, sumOfFields } from './kernel-files.ts';

const DESCRIPTOR_LIMIT = 20_000;
const DESCRIPTORS_PER_TURN = 1000;
const DELETED = / \(deleted\)$/;
const NOT_ON_A_DISK = /^\/(dev\/|proc\/|sys\/|memfd:|SYSV)/;

export function tryReadLink(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

function listDescriptors(folder: string): string[] {
  try {
    return readdirSync(folder).slice(0, DESCRIPTOR_LIMIT);
  } catch {
    return [];
  }
}

/** Reads only links, which never touches the files' own file systems, and lets the loop run in between. */
async function walk(
  proc: string,
  pids: number[],
  visit: (pid: number, fd: string, target: string) => void,
): Promise<void> {
  let seen = 0;
  for (const pid of pids) {
    for (const fd of listDescriptors(`${proc}/${pid}/fd`)) {
      visit(pid, fd, tryReadLink(`${proc}/${pid}/fd/${fd}`) ?? '');
      if (++seen % DESCRIPTORS_PER_TURN === 0) await nextTurn();
    }
  }
}

function isOpenForWriting(fdinfo: string | undefined): boolean {
  const flags = Number.parseInt(/^flags:\s+([0-7]+)/m.exec(fdinfo ?? '')?.[1] ?? '0', 8);
  return (flags & (constants.O_WRONLY | constants.O_RDWR)) !== 0;
}

export async function readLinuxOpenFiles(proc: string, pids: number[]): Promise<OpenFile[]> {
  const files: OpenFile[] = [];
  await walk(proc, pids, (pid, fd, target) => {
    if (target[0] !== '/' || NOT_ON_A_DISK.test(target)) return;
    const deleted = DELETED.test(target);
    if (deleted || isOpenForWriting(readKernelFile(`${proc}/${pid}/fdinfo/${fd}`, 256))) {
      files.push({ pid, path: target.replace(DELETED, ''), deleted, handle: `${proc}/${pid}/fd/${fd}` });
    }
  });
  return files;
}

/** As descriptors name them. The kernel lists listening sockets first, in state 0A, with the inode in column 10. */
function listeningSockets(proc: string): Set<string> {
  const rows = ['tcp', 'tcp6'].flatMap((table) => (readKernelFile(`${proc}/net/${table}`) ?? '').split('\n'));
  const listening = rows.map((row) => row.trim().split(/ +/)).filter((columns) => columns[3] === '0A');
  return new Set(listening.map((columns) => `socket:[${columns[9]}]`));
}

export async function readLinuxTies(proc: string, pids: number[]): Promise<Map<number, Ties>> {
  const listening = listeningSockets(proc);
  const ioBytesOf = (pid: number): number => sumOfFields(readKernelFile(`${proc}/${pid}/io`), ['rchar:', 'wchar:']);
  const found = new Map<number, Ties>(pids.map((pid) => [pid, { listens: false, ioBytes: ioBytesOf(pid) }]));
  await walk(proc, pids, (pid, fd, target) => {
    const ties = found.get(pid) as Ties;
    ties.listens ||= listening.has(target);
    if (fd === '1' && target[0] === '/' && !NOT_ON_A_DISK.test(target) && !DELETED.test(target)) ties.output = target;
  });
  return found;
}

/** A pseudo-terminal lasts as long as somebody holds its master side. */
export async function countLinuxPtys(proc: string, pids: number[]): Promise<Map<number, number>> {
  const counts = new Map<number, number>();
  await walk(proc, pids, (pid, _fd, target) => {
    if (target === '/dev/ptmx' || target === '/dev/pts/ptmx') counts.set(pid, (counts.get(pid) ?? 0) + 1);
  });
  return counts;
}
