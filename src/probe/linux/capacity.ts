import { existsSync } from 'node:fs';
import { totalmem } from 'node:os';
import { KiB } from '../../core/units.ts';
import { field, NUMBER_BYTES, readKernelFile, wholeNumber } from '../../process/linux/kernel-files.ts';
import { type PortRange, toPortRange } from '../ports.ts';
import { type CgroupLimits, type OwnGroups, readCgroupLimits } from './cgroup.ts';

export const ARC_STATS = 'spl/kstat/zfs/arcstats';

/** What the machine has and allows. It seldom changes, so it is not read on each tick. */
export interface Capacity {
  cores: number;
  ramBytes: number;
  pageBytes: number;
  cgroup: CgroupLimits;
  /** For the whole system. Linux counts threads against every process limit. */
  maxThreads?: number;
  maxThreadsOfUser?: number;
  maxPtys?: number;
  maxWatches?: number;
  portRange?: PortRange;
  hasZfs: boolean;
}

export function readCapacity(proc: string, groups: OwnGroups, before?: Capacity): Capacity {
  const read = (path: string, limit?: number): string | undefined => readKernelFile(`${proc}/${path}`, limit);
  const setting = (name: string): number | undefined => wholeNumber(read(`sys/${name}`, NUMBER_BYTES));
  const least = (...names: string[]): number | undefined => {
    const ceilings = names.flatMap((name) => setting(name) || []);
    return ceilings.length > 0 ? Math.min(...ceilings) : undefined;
  };
  const cores = read('stat')?.match(/^cpu\d/gm)?.length ?? 1;
  const ramBytes = (field(read('meminfo'), 'MemTotal:') ?? 0) * KiB || totalmem();
  const [firstPort, lastPort] = read('sys/net/ipv4/ip_local_port_range', NUMBER_BYTES)?.split(/\s/, 2) ?? [];
  return {
    cores,
    ramBytes,
    pageBytes: before?.pageBytes ?? (field(read('self/smaps', 1024), 'KernelPageSize:') ?? 4) * KiB,
    cgroup: readCgroupLimits(groups, { cores, ramBytes }),
    maxThreads: least('kernel/pid_max', 'kernel/threads-max'),
    maxThreadsOfUser: field(read('self/limits'), 'Max processes             '),
    maxPtys: setting('kernel/pty/max'),
    // A user namespace may have a lower limit of its own.
    maxWatches: least('fs/inotify/max_user_watches', 'user/max_inotify_watches'),
    portRange: toPortRange(wholeNumber(firstPort), wholeNumber(lastPort)),
    hasZfs: existsSync(`${proc}/${ARC_STATS}`),
  };
}
