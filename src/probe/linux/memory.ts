import type { MemoryReading } from '../../core/snapshot.ts';
import { KiB } from '../../core/units.ts';
import { field, type KeptFiles, sumOfFields } from '../../process/linux/kernel-files.ts';
import { ARC_STATS, type Capacity } from './capacity.ts';
import type { LimitedGroup } from './cgroup.ts';

/** From a pressure file: the time for which every task was stalled. */
function parseStallSeconds(text: string | undefined): number | undefined {
  const microseconds = /^full .*total=(\d{1,20})$/m.exec(text ?? '')?.[1];
  return microseconds === undefined ? undefined : Number(microseconds) / 1e6;
}

/** Kernel stacks come from vmalloc, so they are in that figure, except where it is not kept and reads 0. */
function kernelKiB(meminfo: string): number {
  const mapped = Math.max(field(meminfo, 'VmallocUsed:') ?? 0, field(meminfo, 'KernelStack:') ?? 0);
  return mapped + sumOfFields(meminfo, ['SUnreclaim:', 'PageTables:', 'Percpu:']);
}

const times = (count: number | undefined, unit: number): number | undefined =>
  count === undefined ? count : count * unit;

/** ZFS keeps its file cache outside `MemAvailable`, and gives it back down to a minimum. */
function spareArcBytes(stats = ''): number {
  const bytesOf = (name: string): number => Number(new RegExp(`^${name} +4 +(\\d{1,20})$`, 'm').exec(stats)?.[1]);
  return Math.max(0, bytesOf('size') - bytesOf('c_min')) || 0;
}

export function readMachineMemory(files: KeptFiles, proc: string, { pageBytes, hasZfs }: Capacity): MemoryReading {
  const meminfo = files.read(`${proc}/meminfo`) ?? '';
  const total = field(meminfo, 'MemTotal:');
  const available = field(meminfo, 'MemAvailable:');
  if (!total || available === undefined || available > total) {
    throw new Error(`${proc}/meminfo gives no usable MemTotal and MemAvailable`);
  }
  const swapTotal = field(meminfo, 'SwapTotal:');
  const swapFree = field(meminfo, 'SwapFree:');
  // The longest file of the tick, and without swap it has nothing to tell.
  const vmstat = swapTotal === 0 ? 'pswpin 0\npswpout 0' : files.read(`${proc}/vmstat`);
  const arcBytes = hasZfs ? spareArcBytes(files.read(`${proc}/${ARC_STATS}`)) : 0;
  const availableBytes = Math.min(total * KiB, available * KiB + arcBytes);
  return {
    usedBytes: total * KiB - availableBytes,
    availableBytes,
    sharedBytes: times(field(meminfo, 'Shmem:'), KiB),
    wiredBytes: kernelKiB(meminfo) * KiB || undefined,
    swapUsedBytes:
      swapTotal === undefined || swapFree === undefined ? undefined : Math.max(0, swapTotal - swapFree) * KiB,
    swapFreeBytes: times(swapFree, KiB),
    swapInBytes: times(field(vmstat, 'pswpin '), pageBytes),
    swapOutBytes: times(field(vmstat, 'pswpout '), pageBytes),
    stallSeconds: parseStallSeconds(files.read(`${proc}/pressure/memory`)),
    ioStallSeconds: parseStallSeconds(files.read(`${proc}/pressure/io`)),
  };
}

/** File cache, active or not, gives way to new work, just as `MemAvailable` assumes of the whole machine. */
const RECLAIMABLE = {
  1: ['total_inactive_file ', 'total_active_file '],
  2: ['inactive_file ', 'active_file ', 'slab_reclaimable '],
};

function readGroupUse(files: KeptFiles, { folder, version, limit }: LimitedGroup): { free: number; stat: string } {
  const charged = files.number(`${folder}/${version === 2 ? 'memory.current' : 'memory.usage_in_bytes'}`);
  const stat = files.read(`${folder}/memory.stat`);
  if (charged === undefined || stat === undefined)
    throw new Error(`cannot read the memory use of the cgroup ${folder}`);
  const used = Math.max(0, charged - sumOfFields(stat, RECLAIMABLE[version]));
  return { free: Math.max(0, limit - used), stat };
}

/** Swap that the group may still take. */
function swapRoom(files: KeptFiles, { folder, version, limit }: LimitedGroup, swapUsed: number): number {
  const unlimited = Number.POSITIVE_INFINITY;
  const max =
    version === 2
      ? (files.number(`${folder}/memory.swap.max`) ?? unlimited)
      : (files.number(`${folder}/memory.memsw.limit_in_bytes`) ?? unlimited) - limit;
  return Math.max(0, max - swapUsed);
}

/** The machine's reading as seen from inside `groups`, the lowest limit first. */
export function limitMemory(
  files: KeptFiles,
  machine: MemoryReading,
  groups: LimitedGroup[],
  pageBytes: number,
): MemoryReading {
  const uses = groups.map((group) => readGroupUse(files, group));
  const [group, use] = [groups[0], uses[0]];
  if (!group || !use) return machine;
  const { folder, limit } = group;
  const { stat } = use;
  const availableBytes = Math.min(machine.availableBytes, ...uses.map(({ free }) => free));
  const swapUsedBytes =
    group.version === 2 ? files.number(`${folder}/memory.swap.current`) : field(stat, 'total_swap ');
  const swapIns =
    field(stat, 'pswpin ') ?? field(stat, 'workingset_refault_anon ') ?? field(stat, 'total_workingset_refault_anon ');
  return {
    usedBytes: limit - availableBytes,
    availableBytes,
    sharedBytes: field(stat, group.version === 2 ? 'shmem ' : 'total_shmem '),
    wiredBytes: sumOfFields(stat, ['slab_unreclaimable ', 'vmalloc ', 'pagetables ', 'kernel_stack ']) || undefined,
    swapUsedBytes,
    swapFreeBytes: Math.min(machine.swapFreeBytes ?? 0, swapRoom(files, group, swapUsedBytes ?? 0)),
    swapInBytes: times(swapIns, pageBytes) ?? machine.swapInBytes,
    swapOutBytes: times(field(stat, 'pswpout '), pageBytes) ?? machine.swapOutBytes,
    stallSeconds: parseStallSeconds(files.read(`${folder}/memory.pressure`)) ?? machine.stallSeconds,
    ioStallSeconds: parseStallSeconds(files.read(`${folder}/io.pressure`)) ?? machine.ioStallSeconds,
  };
}
