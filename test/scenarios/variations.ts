// The same stories on other machines and at other speeds, and further ones. The expectations are model-labelled.
import { burst, cases, ended, HOUR, under, vm } from './cases.ts';
import { linux, mac, session, valueAt } from './machine.ts';

const named = (name) => cases.find((scenario) => scenario.name === name);
const scaled = (curve, factor) => (t) => valueAt(curve, t) * factor;

const withMemory = (groups, factor) => groups?.map((group) => ({ ...group, mib: scaled(group.mib ?? 2, factor) }));

/** The everyday desktop does not grow with a large machine, so there the trouble must be larger still to harm it. */
function resized(name, factor) {
  const scenario = named(name);
  const isLarge = factor > 2 && scenario.machine.desktop && !scenario.healthy;
  return {
    ...scenario,
    name: `${name}, ${factor} times the RAM`,
    machine: { ...scenario.machine, ramGiB: scenario.machine.ramGiB * factor },
    groups: withMemory(scenario.groups, isLarge ? 1.3 * factor : factor),
  };
}

/** The compressor lets a Mac take far more before it is harmed: `factor` makes the trouble that much larger. */
function onOtherOs(name, factor = 1) {
  const scenario = named(name);
  const { os, ramGiB, cores } = scenario.machine;
  const machine =
    os === 'darwin'
      ? linux(ramGiB, cores, { desktop: true, swapGiB: ramGiB / 2 })
      : mac(ramGiB, cores, { desktop: false });
  return { ...scenario, name: `${name}, on the other OS`, machine, groups: withMemory(scenario.groups, factor) };
}

/** Every time in the case, times `factor`. */
function retimed(name, factor, expect = {}) {
  const scenario = named(name);
  const curve = (points) => (Array.isArray(points) ? points.map(([t, value]) => [t * factor, value]) : points);
  const seconds = scenario.seconds * factor;
  return {
    ...scenario,
    name: `${name}, ten times ${factor < 1 ? 'faster' : 'slower'}`,
    seconds,
    every: seconds <= 600 ? 2 : seconds < 10 * HOUR ? 10 : 30,
    groups: scenario.groups?.map((group) => ({
      ...group,
      count: curve(group.count),
      mib: curve(group.mib),
      ptys: curve(group.ptys),
      until: group.until && group.until * factor,
    })),
    files: scenario.files?.map((file) => ({ ...file, gib: curve(file.gib) })),
    disk: scenario.disk && { ...scenario.disk, freeGiB: curve(scenario.disk.freeGiB) },
    expect: { ...scenario.expect, lead: scenario.expect?.lead * factor, ...expect },
  };
}

const otherMachines = [
  ...[
    'ram-high',
    'leftovers',
    'idle-leak',
    'orphan-tests',
    'search-blowup',
    'fan-out',
    'mcp-pileup',
    'working-day',
  ].flatMap((name) => [resized(name, 0.5), resized(name, 4)]),
  resized('status-line', 4),
  resized('local-model', 2),
  ...['idle-leak', 'orphan-tests', 'mcp-pileup', 'runaway', 'spinning-shells', 'swapping'].map((name) =>
    onOtherOs(name),
  ),
  ...['search-blowup', 'fan-out', 'status-line'].map((name) => onOtherOs(name, 1.7)),
  ...['leftovers', 'disk-flood', 'big-build', 'working-day', 'long-encode'].map((name) => onOtherOs(name)),
];

// Ten times faster, growth must still be seen for 6 s before it is believed; ten times slower, the same lead is enough.
const otherSpeeds = [
  retimed('search-blowup', 0.1, { lead: 0 }),
  retimed('search-blowup', 10),
  retimed('fan-out', 0.1, { lead: 4 }),
  retimed('fan-out', 10),
  retimed('status-line', 0.1, { lead: 4 }),
  retimed('status-line', 10),
  retimed('orphan-tests', 0.1),
  retimed('orphan-tests', 10),
  retimed('idle-leak', 0.1),
  retimed('idle-leak', 10, { lead: 3 * HOUR }),
  retimed('mcp-pileup', 0.1),
  retimed('mcp-pileup', 10, { lead: 3 * HOUR }),
  retimed('disk-flood', 0.1),
  retimed('disk-flood', 10, { lead: 1800 }),
  retimed('disk-full-in-hours', 0.1),
  retimed('disk-full-in-hours', 10, { lead: 3 * HOUR }),
  retimed('process-table', 0.1),
  retimed('pty-leak', 0.1),
  retimed('long-encode', 10),
  retimed('background-tests', 10),
  retimed('big-download', 0.1),
  retimed('big-download', 10),
];

const spin = {
  name: 'python3',
  kind: 'other',
  count: [
    [0, 0],
    [10, 1],
  ],
  mib: 30,
  cpu: 1,
};
const wantedTests = {
  id: 'wanted',
  name: 'python3',
  kind: 'test',
  tool: 'pytest',
  owner: 'main',
  count: 2,
  mib: 350,
  cpu: 0.98,
};
const bothOf = (first, second, expect) => ({
  ...named(first),
  name: `${first} and ${second} at once`,
  groups: [...named(first).groups, ...named(second).groups.filter(({ id }) => id !== 'ended')],
  expect: { ...named(first).expect, ...expect },
});

const troubles = [
  bothOf('orphan-tests', 'runaway', { also: ['spin'], mayKill: ['workers', 'spin'] }),
  bothOf('leftovers', 'runaway', { lead: 900, also: ['spin'], mayKill: ['left', 'spin'] }),
  bothOf('orphan-tests', 'background-tests'),
  bothOf('search-blowup', 'background-tests'),
  {
    name: 'a leak beside a resident model',
    machine: mac(64, 16, { desktop: false }),
    seconds: HOUR,
    groups: [
      { id: 'model', name: 'ollama', kind: 'model', wired: true, mib: 45000 },
      ended(0),
      {
        id: 'left',
        name: 'node',
        kind: 'test',
        ...under('ended'),
        count: 3,
        mib: [
          [0, 100],
          [HOUR, 9000],
        ],
      },
    ],
    expect: { lead: 600, blame: ['left'], actions: ['kill'] },
  },
  ...[linux(64, 16), mac(64, 16, { desktop: false })].map((machine) => ({
    name: `a model that grows until nothing is left, on ${machine.os}`,
    machine,
    seconds: 900,
    every: 2,
    groups: [
      {
        id: 'model',
        name: 'vllm',
        kind: 'model',
        wired: machine.os === 'darwin',
        mib: [
          [0, 40000],
          [600, 64000],
        ],
      },
    ],
    expect: { lead: 45, red: true, blame: ['model'], actions: ['ask-person'] },
  })),
  {
    name: 'one test worker blows up',
    machine: linux(16, 8),
    seconds: 600,
    every: 2,
    groups: [
      wantedTests,
      {
        id: 'blown',
        name: 'node',
        kind: 'test',
        tool: 'jest',
        ...under('main'),
        mib: [
          [0, 200],
          [400, 14000],
        ],
        cpu: 0.7,
      },
    ],
    expect: { lead: 60, red: true, blame: ['blown'], actions: ['kill'] },
  },
  {
    name: 'a stall with plenty of memory',
    machine: linux(64, 16),
    seconds: 900,
    ioStall: [
      [0, 0],
      [30, 0.35],
    ],
    extraLoad: [
      [0, 0],
      [30, 40],
    ],
    groups: [
      {
        id: 'crawl',
        name: 'tsc',
        kind: 'build',
        ...under('main'),
        count: [
          [0, 0],
          [30, 24],
        ],
        mib: 200,
        cpu: 0.03,
      },
    ],
    expect: { quietUntil: 120, by: 160, blame: ['crawl'], actions: ['reduce-fanout'] },
  },
  {
    name: 'a deleted file that is still open',
    machine: linux(32, 8),
    seconds: 900,
    disk: { freeGiB: 80 },
    groups: [ended(0), { id: 'writer', name: 'node', kind: 'other', ...under('ended'), cpu: 0.2 }],
    files: [
      {
        path: '/tmp/debug.log',
        gib: [
          [0, 0],
          [800, 80],
        ],
        writer: 'writer',
        deleted: true,
      },
    ],
    expect: { lead: 400, red: true, file: 'debug.log', blame: ['writer'], actions: ['ask-person'] },
  },
  {
    name: "the log of the person's server",
    machine: linux(32, 8),
    seconds: 900,
    disk: { freeGiB: 80 },
    groups: [{ id: 'writer', name: 'postgres', kind: 'server', cpu: 0.2 }],
    files: [
      {
        path: '/var/log/db.log',
        gib: [
          [0, 0],
          [800, 80],
        ],
        writer: 'writer',
      },
    ],
    expect: { lead: 400, file: 'db.log', actions: ['ask-person'] },
  },
  {
    name: "the person's own runaway",
    machine: mac(16, 8),
    seconds: 900,
    groups: [{ id: 'spin', ...spin, parent: 'shell' }],
    expect: { quietUntil: 540, lead: 200, blame: ['spin'], actions: ['ask-person'] },
  },
  {
    name: 'a runaway among busy tests',
    machine: linux(32, 16),
    seconds: 900,
    groups: [
      { ...wantedTests, count: 6 },
      { id: 'spin', ...spin, ...under('main') },
    ],
    expect: { quietUntil: 540, lead: 200, blame: ['spin'], actions: ['kill'] },
  },
  {
    name: 'a session that spins',
    machine: mac(16, 8),
    seconds: 900,
    groups: [
      session('spinner', {
        cpu: [
          [0, 0.03],
          [10, 1],
        ],
        idleSince: 0,
      }),
    ],
    expect: { quietUntil: 540, lead: 150, blame: ['spinner'], actions: ['close-session'] },
  },
  {
    name: 'a session that leaks zombies',
    machine: mac(32, 10),
    seconds: HOUR,
    groups: [
      session('leaky'),
      {
        id: 'dead',
        name: 'git',
        kind: 'other',
        ...under('leaky'),
        zombie: true,
        count: [
          [0, 0],
          [HOUR, 2300],
        ],
        mib: 0,
      },
    ],
    expect: { lead: 900, red: true, blame: ['leaky'], actions: ['close-session'] },
  },
  {
    name: 'agents that start agents',
    machine: linux(16, 8),
    seconds: 600,
    every: 2,
    groups: [
      session('nested', {
        ...under('main'),
        count: [
          [0, 0],
          [300, 30],
        ],
        mib: 500,
      }),
    ],
    expect: { lead: 60, red: true, blame: ['nested'], actions: ['reduce-fanout'] },
  },
  {
    name: 'a heavy MCP server in every session',
    machine: linux(16, 8),
    seconds: HOUR,
    groups: [
      session('many', { count: 8, mib: 200 }),
      {
        id: 'heavy',
        name: 'java',
        kind: 'mcp',
        ...under('many'),
        count: 8,
        mib: [
          [0, 500],
          [1200, 1400],
        ],
      },
    ],
    expect: { lead: 1200, blame: ['heavy'], actions: ['change-setting'] },
  },
  {
    name: 'a small leftover from each of many sessions',
    machine: linux(16, 8),
    seconds: 900,
    groups: [
      session('gone', { count: 12, mib: 100, until: 0 }),
      { id: 'left', name: 'node', kind: 'mcp', ...under('gone'), count: 12, mib: 260 },
    ],
    expect: { quietUntil: 0, lead: 600, blame: ['left'], actions: ['kill'] },
  },
  {
    name: 'growth that stops',
    machine: linux(32, 8),
    seconds: 1800,
    survives: true,
    groups: [
      {
        id: 'app',
        name: 'blender',
        kind: 'app',
        mib: [
          [0, 500],
          [240, 22000],
        ],
      },
    ],
    expect: { by: 200, blame: ['app'], actions: ['ask-person'], calmsAt: 240 },
  },
];

const healthy = [
  {
    name: 'a dev server left running',
    machine: mac(16, 8),
    seconds: 2 * HOUR,
    groups: [
      ended(60),
      { id: 'dev', name: 'node', kind: 'server', tool: 'next', ...under('ended'), mib: 2800, cpu: 0.1 },
      { id: 'helper', name: 'esbuild', kind: 'build', parent: 'dev', owner: 'ended', count: 2, mib: 1400 },
    ],
  },
  {
    name: 'one long compile',
    machine: linux(16, 4),
    seconds: 2 * HOUR,
    groups: [
      {
        id: 'rustc',
        name: 'rustc',
        kind: 'build',
        ...under('main'),
        count: [
          [0, 0],
          [10, 1],
        ],
        mib: [
          [0, 200],
          [600, 3000],
        ],
        cpu: 1,
      },
    ],
  },
  {
    name: "the person's own build on every core",
    machine: linux(32, 8),
    seconds: HOUR,
    expect: { mayWait: true },
    groups: [
      {
        id: 'cc',
        name: 'cc1plus',
        kind: 'build',
        parent: 'shell',
        count: [
          [0, 0],
          [10, 8],
        ],
        lives: 25,
        mib: 450,
        cpu: 1,
      },
    ],
  },
  {
    name: 'a model that loads on Linux',
    machine: linux(64, 16),
    seconds: HOUR,
    every: 2,
    groups: [
      {
        id: 'model',
        name: 'llama-server',
        kind: 'model',
        mib: [
          [0, 50],
          [60, 48000],
        ],
        cpu: 6,
      },
    ],
  },
  {
    name: 'a VM that starts',
    machine: mac(32, 10),
    seconds: HOUR,
    every: 2,
    groups: [
      {
        ...vm(0),
        mib: [
          [0, 100],
          [10, 8000],
        ],
        cpu: 2,
      },
    ],
  },
  {
    name: 'bursts of tests, sampled every 2 s',
    machine: linux(16, 8),
    seconds: HOUR,
    every: 2,
    groups: [
      {
        id: 'tests',
        name: 'node',
        kind: 'test',
        ...under('main'),
        count: (t) => 8 * burst(300, 60)(t),
        byAge: true,
        mib: [
          [0, 80],
          [20, 600],
        ],
        cpu: 0.9,
      },
    ],
  },
].map((scenario) => ({ ...scenario, healthy: true }));

export const variations = [...otherMachines, ...otherSpeeds, ...troubles, ...healthy];
