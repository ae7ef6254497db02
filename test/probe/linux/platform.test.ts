import { expect, onTestFinished, test } from 'vitest';
import { GiB, KiB, MiB } from '../../../src/core/units.ts';
import { LinuxPlatform } from '../../../src/probe/linux/platform.ts';
import { openLinuxRoomReader, readMachineRoom } from '../../../src/probe/machine-room.ts';
import { standInLinux } from '../../support/stand-in-linux.ts';

function vitalsWith(files = {}, options = {}) {
  const linux = standInLinux(undefined, files);
  const vitals = new LinuxPlatform({ ...linux.options, ...options });
  onTestFinished(() => vitals.close());
  return Object.assign(vitals, { linux });
}

const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`sys/fs/cgroup/${folder}/${name}`, `${text}\n`]));
const version2 = (path, root = '/') => ({
  'proc/self/cgroup': `0::${path}\n`,
  'proc/self/mountinfo': `30 20 0:26 ${root} /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n`,
});
const version1 = (path, root) => ({
  'proc/self/cgroup': `4:memory:${path}\n3:cpu,cpuacct:${path}\n2:pids:${path}\n0::/\n`,
  'proc/self/mountinfo': ['memory', 'cpu,cpuacct', 'pids']
    .map((name) => `1 2 0:3 ${root} /sys/fs/cgroup/${name} ro - cgroup cgroup rw,${name}\n`)
    .join(''),
});

test('a plain machine', () => {
  expect(vitalsWith().read()).toEqual({
    host: { os: 'linux', cores: 4, ramBytes: 16 * GiB, uid: 501 },
    cpu: { busySeconds: 16, load1: 2 },
    memory: {
      usedBytes: 6 * GiB,
      availableBytes: 10 * GiB,
      wiredBytes: 151_000 * KiB,
      swapUsedBytes: GiB,
      swapFreeBytes: GiB,
      swapInBytes: 40 * KiB,
      swapOutBytes: 80 * KiB,
      stallSeconds: 1.5,
      ioStallSeconds: 2.5,
    },
    limits: {
      processes: { used: 400, max: 32768 },
      ptys: { used: 4, max: 4096 },
      files: null,
      watches: null,
      ports: null,
    },
  });
});

test('swap traffic goes by the page size', () => {
  const { memory } = vitalsWith({ 'proc/self/smaps': 'a-b r--p\nSize: 64 kB\nKernelPageSize:       16 kB\n' }).read();
  expect(memory.swapInBytes).toBe(160 * KiB);
});

test('what is missing or nonsense is not measured, and never zero', () => {
  expect(vitalsWith({ 'proc/pressure/memory': undefined, 'proc/vmstat': 'x' }).read().memory).toMatchObject({
    usedBytes: 6 * GiB,
    stallSeconds: undefined,
    swapInBytes: undefined,
  });
  const vitals = vitalsWith({
    'proc/meminfo': 'MemTotal: 100 kB\n',
    'proc/stat': '',
    'proc/loadavg': undefined,
    'proc/sys/kernel/pty/nr': '-',
  });
  expect(vitals.read()).toMatchObject({ memory: null, cpu: null, limits: { processes: null, ptys: null } });
  expect(() => readMachineRoom(openLinuxRoomReader(vitals.linux.options))).toThrow(
    'gives no usable MemTotal and MemAvailable',
  );
});

test("the user's own limit counts their threads, and does not bind root", async () => {
  const files = {
    'proc/self/limits': 'Limit  Soft\nMax processes             500                  900    processes\n',
  };
  const linux = standInLinux(undefined, files);
  const limitOf = async (platform) => {
    await platform.processes.scan();
    onTestFinished(() => platform.close());
    return platform.read().limits.processes;
  };
  linux.start(1, ['java'], { threads: 299 });
  linux.start(1, ['rootd'], { uid: 0, threads: 400 });
  expect(await limitOf(linux.platform())).toEqual({ used: 300, max: 500 });
  expect(await limitOf(new LinuxPlatform({ ...linux.options, uid: 0 }))).toEqual({ used: 400, max: 32768 });
});

test('in a version 2 container, its limits are the machine, and file cache is available', () => {
  const vitals = vitalsWith({
    ...version2('/'),
    ...inFolder('.', {
      'memory.max': 4 * GiB,
      'memory.current': 4 * GiB,
      'memory.stat': `anon 1\npagetables ${MiB}\ninactive_file ${2 * GiB}\nactive_file ${GiB}\nworkingset_refault_anon 3`,
      'memory.swap.current': 100 * MiB,
      'memory.swap.max': 300 * MiB,
      'memory.pressure': 'some total=1\nfull avg10=0 total=7000000',
      'cpu.max': '150000 100000',
      'cpu.stat': 'usage_usec 5000000',
      'pids.max': 100,
      'pids.current': 40,
    }),
  });
  expect(vitals.read()).toMatchObject({
    host: { cores: 1.5, ramBytes: 4 * GiB },
    cpu: { busySeconds: 5, load1: 0.75 },
    memory: {
      usedBytes: GiB,
      availableBytes: 3 * GiB,
      wiredBytes: MiB,
      swapUsedBytes: 100 * MiB,
      swapFreeBytes: 200 * MiB,
      swapInBytes: 12 * KiB,
      stallSeconds: 7,
    },
    limits: { processes: { used: 40, max: 100 } },
  });
  expect(readMachineRoom(openLinuxRoomReader(vitals.linux.options))).toEqual({
    ramBytes: 4 * GiB,
    usedBytes: GiB,
    availableBytes: 3 * GiB,
    cores: 1.5,
    load1: 0.75,
    left: { ramBytes: 3 * GiB, swapBytes: expect.any(Number) },
  });
});

test('the lowest limit among the ancestors is the RAM, and the fullest of them decides what is available', () => {
  const group = (max, current) => ({ 'memory.max': max, 'memory.current': current, 'memory.stat': 'inactive_file 0' });
  const files = {
    ...version2('/a/b/c'),
    ...inFolder('a', group(8 * GiB, 7 * GiB)),
    ...inFolder('a/b', group(4 * GiB, GiB)),
    ...inFolder('a/b/c', group('max', GiB)),
  };
  expect(vitalsWith(files).read()).toMatchObject({ host: { ramBytes: 4 * GiB }, memory: { availableBytes: GiB } });
});

test('a version 1 container, whose mounts begin at its own group', () => {
  const files = {
    ...version1('/docker/abc', '/docker/abc'),
    ...inFolder('memory', {
      'memory.limit_in_bytes': 2 * GiB,
      'memory.usage_in_bytes': GiB,
      'memory.stat': `inactive_file 1\ntotal_inactive_file ${256 * MiB}`,
    }),
    ...inFolder('cpu,cpuacct', { 'cpu.cfs_quota_us': 200000, 'cpu.cfs_period_us': 100000, 'cpuacct.usage': 3e9 }),
    ...inFolder('pids', { 'pids.max': 50, 'pids.current': 45 }),
  };
  expect(vitalsWith(files).read()).toMatchObject({
    host: { cores: 2, ramBytes: 2 * GiB },
    cpu: { busySeconds: 3 },
    memory: { usedBytes: 768 * MiB },
    limits: { processes: { used: 45, max: 50 } },
  });
});

test('pinned cores are a limit', () => {
  const files = {
    ...version2('/'),
    ...inFolder('.', { 'cpuset.cpus.effective': '0-1,3', 'cpu.stat': 'usage_usec 0' }),
  };
  expect(vitalsWith(files).read().host.cores).toBe(3);
});

test.each([
  [
    'no limit, version 2',
    {
      ...version2('/a'),
      ...inFolder('a', {
        'memory.max': 'max',
        'cpu.max': 'max 100000',
        'pids.max': 'max',
        'cpuset.cpus.effective': '0-3',
      }),
    },
  ],
  [
    'no limit, version 1',
    {
      ...version1('/a', '/'),
      ...inFolder('memory/a', { 'memory.limit_in_bytes': '9223372036854771712' }),
      ...inFolder('cpu,cpuacct/a', { 'cpu.cfs_quota_us': -1, 'cpu.cfs_period_us': 100000 }),
    },
  ],
  ['a limit above the RAM', { ...version2('/a'), ...inFolder('a', { 'memory.max': 64 * GiB }) }],
  [
    "a limit on the monitor's own service",
    {
      ...version2('/mac-pressure.service'),
      ...inFolder('mac-pressure.service', { 'memory.max': GiB, 'pids.max': 20, 'pids.current': 19 }),
    },
  ],
])('%s changes nothing', (_what, files) => {
  expect(vitalsWith(files).read()).toEqual(vitalsWith().read());
});

test("a limited group whose use cannot be read is not measured, rather than given the host's room", () => {
  expect(vitalsWith({ ...version2('/'), ...inFolder('.', { 'memory.max': GiB }) }).read().memory).toBeNull();
});

test('a limit that is set later is seen within a minute', () => {
  const vitals = vitalsWith({
    ...version2('/'),
    ...inFolder('.', { 'memory.max': 'max', 'memory.current': 0, 'memory.stat': '' }),
  });
  expect(vitals.read().host.ramBytes).toBe(16 * GiB);
  vitals.linux.write(inFolder('.', { 'memory.max': GiB }));
  vitals.linux.advance(60_000);
  expect(vitals.read().host.ramBytes).toBe(GiB);
});

test.each([
  ['above its minimum is available', 4 * GiB, 13 * GiB],
  ['below its minimum takes nothing away', GiB / 2, 10 * GiB],
  ['never makes more available than there is', 20 * GiB, 16 * GiB],
  ['that cannot be read counts as used', 'many', 10 * GiB],
])('a ZFS cache %s', (_, size, availableBytes) => {
  const arcstats = `name type data\nc_min      4    ${GiB}\nhdr_size   4    7\nsize       4    ${size}\n`;
  const { memory } = vitalsWith({ 'proc/spl/kstat/zfs/arcstats': arcstats }).read();
  expect(memory).toMatchObject({ availableBytes, usedBytes: 16 * GiB - availableBytes });
});
