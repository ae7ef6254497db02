// Finds the cgroup limits that bind this process, under version 1 or 2, in a container or outside one.
import { dirname, join } from 'node:path';
import { sumOf } from '../../core/lists.ts';
import { NUMBER_BYTES, readKernelFile, wholeNumber } from '../../process/linux/kernel-files.ts';

export interface Group {
  folder: string;
  version: 1 | 2;
}

export interface LimitedGroup extends Group {
  limit: number;
}

/** The limits that bind this process. A list is empty, and `cpu` absent, where there is none. */
export interface CgroupLimits {
  /** The lowest first. */
  memory: LimitedGroup[];
  pids: LimitedGroup[];
  /** In cores. Its folder is the one that counts the time used. */
  cpu?: LimitedGroup;
}

interface Mount {
  root: string;
  point: string;
  type: string;
  options: string[];
}

const CONTROLLERS = ['memory', 'pids', 'cpu', 'cpuset', 'cpuacct'];

/** Limits on the monitor's own service say nothing about the room that agents have. */
const OWN_UNIT = /\/[^/]*mac-pressure[^/]*\.service$/;

function parseMounts(text: string): Mount[] {
  const unescaped = (path = ''): string =>
    path.replace(/\\([0-7]{3})/g, (_, n) => String.fromCharCode(Number(`0o${n}`)));
  return text.split('\n').flatMap((line) => {
    const [before = '', after = ''] = line.split(' - ');
    const [type = '', , options = ''] = after.split(' ');
    if (!type.startsWith('cgroup')) return [];
    const [, , , root, point] = before.split(' ');
    return { root: unescaped(root), point: unescaped(point), type, options: options.split(',') };
  });
}

/** Our group for a controller, then each ancestor that can be seen. */
function groupsOf(controller: string, membership: string, mounts: Mount[], root: string): Group[] {
  const lines = membership.split('\n').map((line) => /^\d+:([^:]*):(.*)$/.exec(line) ?? []);
  const version1 = lines.find(([, controllers]) => controllers?.split(',').includes(controller));
  const path = (version1 ?? lines.find(([, controllers]) => controllers === ''))?.[2];
  const mount = mounts.findLast(({ type, options }) => (version1 ? options.includes(controller) : type === 'cgroup2'));
  if (!path || !mount) return [];
  const isBelowMount = `${path}/`.startsWith(join(mount.root, '/')) && !path.includes('/..');
  const groups: Group[] = [];
  for (let below = isBelowMount ? join('/', path.slice(mount.root.length)) : '/'; ; below = dirname(below)) {
    const folder = join(root, mount.point, below, '.');
    if (!OWN_UNIT.test(folder)) groups.push({ folder, version: version1 ? 1 : 2 });
    if (below === '/') return groups;
  }
}

const numberIn = (folder: string, file: string): number | undefined =>
  wholeNumber(readKernelFile(`${folder}/${file}`, NUMBER_BYTES));

/** Of two equal limits the outer comes first, since its usage includes the inner one's. */
function limited(groups: Group[], limitOf: (group: Group) => number | undefined, ceiling: number): LimitedGroup[] {
  return groups
    .map((group) => ({ ...group, limit: limitOf(group) ?? 0 }))
    .filter(({ limit }) => limit > 0 && limit < ceiling)
    .reverse()
    .sort((a, b) => a.limit - b.limit);
}

function quotaCores({ folder, version }: Group): number {
  const [quota, period] =
    version === 2
      ? (readKernelFile(join(folder, 'cpu.max')) ?? '').split(' ').map(wholeNumber)
      : [numberIn(folder, 'cpu.cfs_quota_us'), numberIn(folder, 'cpu.cfs_period_us')];
  return quota && period ? quota / period : 0;
}

/** From a list such as `0-3,8`. */
function pinnedCores({ folder, version }: Group): number {
  const list = readKernelFile(join(folder, version === 2 ? 'cpuset.cpus.effective' : 'cpuset.cpus')) ?? '';
  const ranges = [...list.matchAll(/(\d+)(?:-(\d+))?/g)];
  return sumOf(ranges, ([, first, last = first]) => Number(last) - Number(first) + 1);
}

/** Groups by controller, for as long as the two files from which they follow stay the same. */
export class OwnGroups {
  private text?: string;
  private byController = new Map<string, Group[]>();

  constructor(private readonly root: string) {}

  read(): (controller: string) => Group[] {
    const { root } = this;
    const membership = readKernelFile(join(root, 'proc/self/cgroup')) ?? '';
    const mountinfo = readKernelFile(join(root, 'proc/self/mountinfo')) ?? '';
    if (membership + mountinfo !== this.text) {
      const mounts = parseMounts(mountinfo);
      this.text = membership + mountinfo;
      this.byController = new Map(CONTROLLERS.map((name) => [name, groupsOf(name, membership, mounts, root)]));
    }
    return (controller) => this.byController.get(controller) ?? [];
  }
}

/** A limit at or above what the machine has is no limit. */
export function readCgroupLimits(own: OwnGroups, machine: { ramBytes: number; cores: number }): CgroupLimits {
  const groups = own.read();
  const memoryLimit = ({ folder, version }: Group): number | undefined =>
    numberIn(folder, version === 2 ? 'memory.max' : 'memory.limit_in_bytes');

  const [cpuLimit] = [
    ...limited(groups('cpu'), quotaCores, machine.cores),
    ...limited(groups('cpuset'), pinnedCores, machine.cores),
  ].sort((a, b) => a.limit - b.limit);
  // Version 1 counts time in a hierarchy of its own, where the limited group is as many levels up.
  const levelsUp = (controller: string): number => groups(controller).findIndex((g) => g.folder === cpuLimit?.folder);
  const counter =
    cpuLimit?.version === 1 ? groups('cpuacct')[Math.max(0, levelsUp('cpu'), levelsUp('cpuset'))] : cpuLimit;

  return {
    memory: limited(groups('memory'), memoryLimit, machine.ramBytes),
    pids: limited(groups('pids'), ({ folder }) => numberIn(folder, 'pids.max'), Number.POSITIVE_INFINITY),
    cpu: cpuLimit && counter && { ...counter, limit: cpuLimit.limit },
  };
}
