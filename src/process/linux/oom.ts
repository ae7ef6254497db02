// The kernel's OOM killer: whom it prefers, and whom it has killed.
import { closeSync, constants, openSync, readSync, writeFileSync } from 'node:fs';
import { attempt, succeeds, tryLook } from '../../core/errors.ts';
import { KiB } from '../../core/units.ts';
import { field, ONE_READ, readKernelFile } from './kernel-files.ts';
import { processName } from './stat.ts';

const scorePath = (pid: number): string => `/proc/${pid}/oom_score_adj`;

/** From -1000 to 1000. `undefined` once the process is gone. */
export function readOomScore(pid: number): number | undefined {
  const text = readKernelFile(scorePath(pid), ONE_READ);
  return text ? Number(text) : undefined;
}

/** The kernel refuses a score below the one that a service manager gave. */
export const writeOomScore = (pid: number, score: number): boolean =>
  succeeds(() => writeFileSync(scorePath(pid), String(score), { flag: 'r+' }));

/** It counts kills at a cgroup's limit too. A Mac has no such count. */
export const countOomKills = (vmstat = '/proc/vmstat'): number | undefined =>
  field(
    tryLook(() => readKernelFile(vmstat)),
    'oom_kill ',
  );

/** Each read gives one record, and the one after the last fails. */
function readKernelLog(path: string): string {
  const record = Buffer.alloc(8 * KiB);
  let text = '';
  attempt(() => {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      for (let size = readSync(fd, record); size > 0; size = readSync(fd, record)) {
        text += record.toString('utf8', 0, size);
      }
    } finally {
      closeSync(fd);
    }
  });
  return text;
}

/** Level 3 without a facility, which only the kernel itself can write. */
const KILL_RECORD = /^3,\d+,(\d+),[^;]*;[^:\n]*: Killed process \d+ \((.*)\) total-vm:/gm;

/** The names of those killed since a time on the monotonic clock. Most systems show their log only to root. */
export function readOomVictims(sinceMs: number, kernelLog = '/dev/kmsg'): string[] {
  return [...readKernelLog(kernelLog).matchAll(KILL_RECORD)]
    .filter(([, microseconds]) => Number(microseconds) / 1000 >= sinceMs)
    .map(([, , name = '']) => processName(name, ''));
}
