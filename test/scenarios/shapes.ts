// Growth that is no straight line, and busy machines that are well. The expectations are model-labelled.
import { burst, ended, HOUR, under } from './cases.ts';
import { linux, mac, session } from './machine.ts';

const since0 = (t) => Math.max(0, t);
const MACHINES = { Linux: linux(16, 8, { swapGiB: 4 }), Mac: mac(16, 8) };
const onBoth = (scenario) =>
  Object.entries(MACHINES).map(([os, machine]) => ({ ...scenario, machine, name: `${scenario.name}, on ${os}` }));

/** Fills either machine in about 20 steps. */
const staircase = (stepSeconds) => ({
  name: `one more agent every ${stepSeconds} s`,
  seconds: 40 * stepSeconds,
  every: stepSeconds < 60 ? 2 : 10,
  groups: [session('nested', { ...under('main'), count: (t) => since0(t) / stepSeconds, mib: 700 })],
  expect: { lead: Math.min(4 * stepSeconds, 1800), blame: ['nested'], actions: ['reduce-fanout'] },
});

/** A heap that its collector cuts back by a quarter, and whose floor still rises. */
const sawtooth = (cycleSeconds, seconds) => ({
  name: `a leak of ${seconds} s under a collector that runs every ${cycleSeconds} s`,
  seconds: 2 * seconds,
  every: seconds < HOUR ? 2 : 10,
  groups: [
    {
      id: 'heap',
      name: 'java',
      kind: 'other',
      ...under('main'),
      mib: (t) => 100 + ((12_000 * since0(t)) / seconds) * (1 + (0.25 * (since0(t) % cycleSeconds)) / cycleSeconds),
    },
  ],
  expect: { lead: seconds / 8, blame: ['heap'], actions: ['kill'] },
});

const testBursts = (mib, periodSeconds = 300) => ({
  id: 'tests',
  name: 'node',
  kind: 'test',
  ...under('main'),
  count: (t) => 6 * burst(periodSeconds, 60)(t),
  byAge: true,
  mib: [
    [0, 80],
    [20, mib],
  ],
  cpu: 0.9,
});

const troubles = [
  ...[8, 15, 25, 45, 90, 240, 900].map(staircase),
  sawtooth(14, 300),
  sawtooth(50, 1200),
  sawtooth(200, 3 * HOUR),
  {
    name: 'a slow leak under bursts of tests',
    seconds: 8 * HOUR,
    groups: [
      testBursts(300),
      session('leakers', { count: 3, mib: (t) => 400 + since0(t) / 4, idleSince: -HOUR, cpu: 0 }),
    ],
    expect: { lead: 1800, blame: ['leakers'], actions: ['close-session'] },
  },
  {
    name: 'a leak that speeds up',
    seconds: 1200,
    every: 2,
    groups: [
      ended(0),
      { id: 'left', name: 'python3', kind: 'other', ...under('ended'), mib: (t) => 2 ** (5 + t / 60) },
    ],
    expect: { lead: 40, red: true, blame: ['left'], actions: ['ask-person'] },
  },
  {
    name: "the person's app leaks beside a session's large, steady script",
    seconds: 2 * HOUR,
    groups: [
      { id: 'script', name: 'python3', kind: 'other', ...under('main'), mib: 2600, cpu: 0.4 },
      { id: 'app', name: 'Figma', kind: 'app', mib: (t) => 300 + 4 * since0(t) },
    ],
    expect: { lead: 600, blame: ['app'], actions: ['ask-person'] },
  },
  {
    name: "the person's app leaks for hours beside a session's large, steady script",
    seconds: 20 * HOUR,
    every: 30,
    groups: [
      { id: 'script', name: 'python3', kind: 'other', ...under('main'), mib: 4000, cpu: 0.4 },
      { id: 'app', name: 'Figma', kind: 'app', mib: (t) => 300 + since0(t) / 4 },
    ],
    expect: { lead: 1800, blame: ['app'], actions: ['ask-person'] },
  },
].flatMap(onBoth);

const healthy = [
  // A real kernel stalls this much while it makes room in the page cache.
  { name: 'a large file streams through the page cache', seconds: 900, ioStall: (t) => (t > 0 ? 0.07 : 0) },
  {
    name: 'a morning on which one app after another is opened',
    seconds: HOUR,
    every: 2,
    groups: [{ id: 'apps', name: 'Figma', kind: 'app', count: (t) => Math.min(5, since0(t) / 40), mib: 800 }],
  },
  {
    name: 'five sessions, opened a few minutes apart',
    seconds: HOUR,
    groups: [session('more', { count: (t) => Math.min(5, since0(t) / 200), mib: 700 })],
  },
  { name: 'a burst of tests every 90 s', seconds: HOUR, every: 2, groups: [testBursts(600, 90)] },
  {
    name: 'an indexer that warms up',
    seconds: HOUR,
    every: 2,
    groups: [
      { id: 'index', name: 'rust-analyzer', kind: 'editor', mib: (t) => 4000 * (1 - Math.exp(-since0(t) / 90)) },
    ],
  },
  {
    name: 'a large heap that its collector empties every 2 minutes',
    seconds: HOUR,
    every: 2,
    groups: [{ id: 'heap', name: 'java', kind: 'server', mib: (t) => 1000 + 25 * (since0(t) % 120) }],
  },
]
  .flatMap(onBoth)
  .map((scenario) => ({ ...scenario, healthy: true }));

export const shapes = [...troubles, ...healthy];
