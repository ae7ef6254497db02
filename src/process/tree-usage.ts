// A closer look at a few processes: what they hold together, with shared pages counted once, and which are stopped.
import { groupBy, sumOf } from '../core/lists.ts';
import { KiB } from '../core/units.ts';
import { PS } from './darwin/launches.ts';
import { type Mac, realMac } from './darwin/mac.ts';
import { parseTop, TOP, TOP_ARGS } from './darwin/top.ts';
import { field, readKernelFile, sumOfFields } from './linux/kernel-files.ts';
import { hasSignal } from './linux/signal-masks.ts';
import type { TableRow } from './table.ts';

export interface TreeUsage {
  bytes: number;
  /** Sizes of different kinds cannot be compared. */
  kind: 'proportional' | 'resident' | 'footprint';
  stoppedPids: number[];
  /** One of them has been asked to end, and cannot while it is stopped. */
  hasEndPending: boolean;
}

/** A process that has called `exec`, in the flags that a Mac's `ps` prints (xnu, proc.h). */
const P_EXEC = 0x4000;
const ENDING_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/** Where sharing cannot be measured, a program and its forks may all hold the same pages, and count as their largest. */
function sumOfPrograms(rows: TableRow[], isFork: (row: TableRow) => boolean): number {
  const byPid = new Map(rows.map((row) => [row.pid, row]));
  const programOf = (row: TableRow): TableRow => {
    const line = new Set([row]);
    for (const each of line) if (isFork(each)) line.add(byPid.get(each.ppid) ?? each);
    return [...line].at(-1) as TableRow;
  };
  return sumOf(groupBy(rows, programOf).values(), (forks) => Math.max(...forks.map((row) => row.memoryBytes)));
}

/** Mapped files are cache, and are left out where the kernel tells them apart. */
function proportionalBytes(rollup: string | undefined): number | undefined {
  const held = field(rollup, 'Pss_Anon:') ?? field(rollup, 'Pss:');
  return held === undefined ? undefined : (held + sumOfFields(rollup, ['Pss_Shmem:', 'SwapPss:'])) * KiB;
}

export function readLinuxUsage(tree: TableRow[], proc = '/proc'): TreeUsage {
  const looks = tree.map((row) => ({
    row,
    // The kernel walks every page for this, so a process that is alone is spared it.
    share: tree.length > 1 ? proportionalBytes(readKernelFile(`${proc}/${row.pid}/smaps_rollup`)) : row.memoryBytes,
    status: readKernelFile(`${proc}/${row.pid}/status`) ?? '',
  }));
  // One that has left since the table was read has no memory line, and its share has gone to the others.
  const hidden = looks.filter(({ share, status }) => share === undefined && status.includes('\nVmRSS:'));
  const stopped = looks.filter(({ status }) => /^State:\tT/m.test(status));
  const hiddenRows = hidden.map(({ row }) => row);
  return {
    bytes: sumOf(looks, ({ share = 0 }) => share) + sumOfPrograms(hiddenRows, (row) => row.isFork === true),
    kind: 'proportional',
    stoppedPids: stopped.map(({ row }) => row.pid),
    hasEndPending: stopped.some(({ status }) => ENDING_SIGNALS.some((name) => hasSignal(status, 'ShdPnd', name))),
  };
}

/** Resident sizes stand still once a Mac swaps, so only then is `top` worth its cost. */
export function readMacUsage(tree: TableRow[], isSwapping: boolean, mac: Mac): TreeUsage {
  const listing = mac.runSync(PS, ['-x', '-o', 'pid=,state=,flags=', '-p', tree.map(({ pid }) => pid).join(',')]);
  const states = [...listing.matchAll(/^ *(\d+) +(\S+) +([\da-f]+)$/gm)];
  const pidsOf = (matches: RegExpMatchArray[]): number[] => matches.map(([, pid]) => Number(pid));
  const programs = pidsOf(states.filter(([, , , flags]) => Number(`0x${flags}`) & P_EXEC));
  const footprints = parseTop(isSwapping ? mac.runSync(TOP, TOP_ARGS) : '');
  const rows = tree.map((row) => ({ ...row, memoryBytes: footprints.get(row.pid) ?? row.memoryBytes }));
  return {
    bytes: sumOfPrograms(rows, ({ pid }) => !programs.includes(pid)),
    kind: footprints.size > 0 ? 'footprint' : 'resident',
    stoppedPids: pidsOf(states.filter(([, , state]) => state?.startsWith('T'))),
    // Its kernel ends a stopped process that has no handler for the signal, and shows no pending ones.
    hasEndPending: false,
  };
}

/** Throws when it may not look. */
export function readTreeUsage(tree: TableRow[], isSwapping: boolean): TreeUsage {
  return process.platform === 'darwin' ? readMacUsage(tree, isSwapping, realMac) : readLinuxUsage(tree);
}
