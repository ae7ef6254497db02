// Volumes that run out, and memory that no process holds, each beside a healthy twin. The expectations are model-labelled.
import { expect, test } from 'vitest';
import { HOUR, under } from './cases.ts';
import { linux, mac, session } from './machine.ts';
import { faultsIn, framesOf } from './score.ts';

const seeds = Array.from({ length: Number(process.env.MAC_PRESSURE_TEST_SEEDS ?? 1) }, (_, n) => n + 1);

const ramp = (from, to, seconds) => (t) => from + ((to - from) * Math.min(Math.max(0, t), seconds)) / seconds;
/** Written over `seconds`, held as long, and removed, every 10 minutes. */
const cleanedUp = (from, to, seconds) => (t) => (t % 600 < 2 * seconds ? ramp(from, to, seconds)(t % 600) : from);
const tmp = (totalGiB, fields) => ({ mount: '/tmp', inMemory: true, totalGiB, ...fields });
const shm = (totalGiB, usedGiB) => ({ mount: '/dev/shm', inMemory: true, totalGiB, usedGiB });
const work = (fields) => ({ mount: '/Volumes/Work', totalGiB: 1000, usedGiB: 700, ...fields });
const compiler = (mib) => ({
  id: 'rustc',
  name: 'rustc',
  kind: 'build',
  ...under('main'),
  count: (t) => Number(t >= 600),
  byAge: true,
  mib: ramp(100, mib, 240),
  cpu: 1,
});
const others = session('others', { count: 6, mib: 450 });

const troubles = [
  {
    name: 'a build folder of a dead task in /dev/shm',
    machine: linux(16, 8),
    seconds: 1200,
    survives: true,
    volumes: [shm(8, 6.1)],
    groups: [others, compiler(4000)],
    expect: { lead: 240, volume: '/dev/shm' },
  },
  {
    name: '/dev/shm grows until memory runs out',
    machine: linux(16, 8),
    volumes: [shm(64, ramp(0, 16, 2 * HOUR))],
    expect: { quietUntil: 0, lead: 900, red: true, volume: '/dev/shm' },
  },
  {
    name: 'System V segments that nobody has attached',
    machine: linux(16, 8),
    seconds: 1200,
    survives: true,
    sharedGiB: 7,
    volumes: [shm(8, 0.1)],
    groups: [others, compiler(3000)],
    expect: { lead: 240, blame: [], actions: ['ask-person'] },
  },
  {
    name: 'System V segments pile up',
    machine: linux(16, 8),
    sharedGiB: ramp(0, 16, 2 * HOUR),
    expect: { quietUntil: 0, lead: 900, red: true, blame: [], actions: ['ask-person'] },
  },
  {
    name: 'a search blows up beside a large, steady /dev/shm',
    machine: linux(32, 8),
    every: 2,
    volumes: [shm(16, 8)],
    groups: [{ id: 'grep', name: 'rg', kind: 'search', ...under('main'), mib: ramp(10, 30_000, 150), cpu: 1 }],
    expect: { lead: 20, red: true, blame: ['grep'], actions: ['kill'] },
  },
  {
    name: '/tmp runs out of inodes with half of its space free',
    volumes: [tmp(32, { usedGiB: ramp(2, 14.7, 2.5 * HOUR), inodes: ramp(140_000, 2 ** 20, 2.5 * HOUR) })],
    expect: { quietUntil: 0, lead: HOUR, red: true, volume: '/tmp' },
  },
  {
    name: 'a loop makes files in /tmp',
    every: 2,
    volumes: [tmp(32, { inodes: ramp(900, 2 ** 20, 200) })],
    expect: { quietUntil: 0, lead: 100, red: true, volume: '/tmp' },
  },
  {
    name: 'the home volume runs out of inodes',
    disk: { totalInodes: 6_000_000, inodes: ramp(4_000_000, 6_000_000, 2 * HOUR) },
    expect: { quietUntil: 0, lead: HOUR, red: true },
  },
  {
    name: 'a small /tmp fills over an hour',
    volumes: [tmp(2, { usedGiB: ramp(0.1, 2, HOUR) })],
    expect: { quietUntil: 0, lead: 900, red: true, volume: '/tmp' },
  },
  {
    name: "a container's /dev/shm is full",
    seconds: 300,
    survives: true,
    volumes: [shm(1 / 16, ramp(0, 1 / 16, 10))],
    expect: { quietUntil: 0, by: 20, red: true, volume: '/dev/shm' },
  },
  {
    name: "a flood on a project's disk",
    machine: mac(32, 10),
    every: 2,
    volumes: [work({ usedGiB: ramp(835, 1000, 280) })],
    expect: { quietUntil: 0, by: 70, red: true, volume: '/Volumes/Work' },
  },
  {
    name: 'the last of eight volumes fills, and is cleared',
    seconds: 2 * HOUR,
    survives: true,
    volumes: Array.from({ length: 8 }, (_, n) =>
      work({ mount: `/mnt/${n}`, usedGiB: n < 7 ? 900 : (t) => (t < HOUR ? ramp(0, 1000, HOUR)(t) : 0) }),
    ),
    expect: { quietUntil: 0, by: 1200, calmsAt: HOUR, red: true, volume: '/mnt/7' },
  },
];

const install = { totalInodes: 500_000, inodes: ramp(100_000, 200_000, 60) };
const database = { id: 'db', name: 'postgres', kind: 'server', count: 16, mib: 100 };
const healthy = [
  ...[20, 60, 200].map((seconds) => ({
    name: `an install writes 100,000 files in ${seconds} s`,
    every: 2,
    volumes: [tmp(8, { ...install, inodes: ramp(100_000, 200_000, seconds) })],
  })),
  { name: 'an install on the home volume', every: 2, disk: install },
  ...[8, 25, 70, 200].map((seconds) => ({
    name: `${seconds} s of writing take half of /tmp, and are cleaned up`,
    every: 2,
    volumes: [tmp(8, { usedGiB: cleanedUp(0.3, 4.3, seconds), inodes: cleanedUp(900, 60_000, seconds) })],
  })),
  { name: "a container's small /dev/shm", every: 2, volumes: [shm(1 / 16, cleanedUp(0, 1 / 32, 30))] },
  { name: 'tests fill /tmp to 62%, again and again', volumes: [tmp(8, { usedGiB: cleanedUp(0.5, 5, 280) })] },
  { name: "a database's steady shared memory", sharedGiB: 16, volumes: [shm(32, 12)], groups: [database] },
  { name: 'a large disk with 5% free', machine: mac(16, 8), volumes: [work({ totalGiB: 4000, usedGiB: 3800 })] },
  { name: "a download to a project's disk", machine: mac(16, 8), volumes: [work({ usedGiB: ramp(700, 730, 400) })] },
  { name: 'a volume that counts no inodes', volumes: [work({ totalInodes: 0, inodes: 0 })], survives: true },
  { name: 'a million of 30 million inodes are free', disk: { totalInodes: 30_000_000, inodes: 29_000_000 } },
];

test.each(troubles.map((trouble) => [trouble.name, trouble]))('%s', async (_name, trouble) => {
  const { volume, ...expected } = trouble.expect;
  const scenario = {
    machine: linux(64, 16),
    seconds: 3 * HOUR,
    ...trouble,
    expect: { actions: ['free-disk'], ...expected },
  };
  for (const seed of seeds) {
    const frames = await framesOf(scenario, seed);
    expect(faultsIn(frames, scenario), `seed ${seed}`).toEqual([]);
    const { verdict } = frames.findLast(({ culprits }) => culprits.length > 0);
    expect(verdict.culprits[0].volume).toBe(volume);
  }
});

test.each(healthy.map((twin) => [twin.name, twin]))('%s, and the light stays GREEN', async (_name, twin) => {
  for (const seed of seeds) {
    const frames = await framesOf({ machine: linux(64, 16), seconds: 1200, ...twin }, seed);
    expect(frames.at(-1).t).toBe(1200);
    expect(frames.find(({ light }) => light !== 'GREEN')?.verdict.reasons).toBeUndefined();
  }
});
