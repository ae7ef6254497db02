// What processes cost, as the kernel counts it.
import { readdirSync } from 'node:fs';
import { sumOf } from '../../../src/core/lists.ts';
import { KiB, SECOND_MS } from '../../../src/core/units.ts';
import { field } from '../../../src/process/linux/kernel-files.ts';
import { TICKS_PER_SECOND } from '../../../src/process/linux/stat.ts';
import { processTable } from '../../../src/process/table.ts';
import { tryReadText } from '../../../src/store/files.ts';

/** These processes, and all below them. */
export function treeOf(pids: number[], table = processTable.list()) {
  const children = new Map<number, typeof table>();
  for (const row of table) children.set(row.ppid, [...(children.get(row.ppid) ?? []), row]);
  const found = table.filter(({ pid }) => pids.includes(pid));
  for (const { pid } of found) found.push(...(children.get(pid) ?? []));
  return found;
}

/** Of its threads, to the nanosecond, and of the children that it has waited for, to the clock tick. */
export function cpuMsOf(pid: number): number {
  const nanosecondsOf = (task: string): number =>
    Number.parseInt(tryReadText(`/proc/${pid}/task/${task}/schedstat`) ?? '0', 10);
  const stat = `${tryReadText(`/proc/${pid}/stat`)}`;
  const [childUser, childSystem] = stat.slice(stat.lastIndexOf(')')).split(' ').slice(14, 16).map(Number);
  const childMs = ((childUser + childSystem) * SECOND_MS) / TICKS_PER_SECOND;
  return sumOf(readdirSync(`/proc/${pid}/task`), nanosecondsOf) / 1e6 + childMs;
}

/** `VmHWM:` gives the peak. */
export const residentBytesOf = (pid: number, label = 'VmRSS:'): number =>
  (field(tryReadText(`/proc/${pid}/status`), label) ?? 0) * KiB;
