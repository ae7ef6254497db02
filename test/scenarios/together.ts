// What is one culprit, and what only looks like a part of one. The expectations are model-labelled.
import { HOUR, under } from './cases.ts';
import { linux, session } from './machine.ts';

const from =
  (start, count = 1) =>
  (t) =>
    t >= start ? count : 0;
const leak = (perSecond) => (t) => 100 + perSecond * Math.max(0, t);
const LONG = { seconds: HOUR, every: 20 };
const pytest = { name: 'python', kind: 'test', tool: 'pytest', owner: 'main', count: from(0) };
const runner = { id: 'runner', ...pytest, parent: 'main', until: 60 };
const idle = session('idle', { idleSince: -900, cpu: 0 });
const browser = (more) => ({
  id: 'pages',
  name: 'Chromium Helper',
  kind: 'test',
  tool: 'puppeteer',
  owner: 'idle',
  count: from(0, 4),
  cpu: 1,
  ...more,
});
const ofEach = (count, fields) => [
  session('many', { count }),
  { id: 'copies', ...under('many'), count: from(0, count), ...fields },
];
const gone = session('gone', { count: 8, until: -600, mib: 10 });
const left = (id, more) => ({ id, name: id, kind: 'other', listens: true, ...under('gone'), ...more });

const troubles = [
  {
    name: 'a runner that has lost only its launcher',
    groups: [
      runner,
      { id: 'inner', ...pytest, parent: 'runner' },
      { id: 'workers', ...pytest, parent: 'inner', count: from(0, 4), mib: leak(4) },
    ],
    expect: { lead: 120, blame: ['workers', 'inner'], actions: ['reduce-fanout'] },
  },
  {
    name: 'daemons that a test started in groups of their own',
    groups: [runner, { id: 'daemons', ...pytest, parent: 'runner', leadsGroup: true, count: from(0, 4), mib: leak(4) }],
    expect: { lead: 120, blame: ['daemons'], actions: ['reduce-fanout'] },
  },
  {
    name: 'browsers that outlive the command that opened them',
    groups: [
      { ...runner, tool: 'chrome' },
      { id: 'open', ...pytest, tool: 'chrome', parent: 'runner', count: from(0, 4), mib: leak(4) },
    ],
    expect: { lead: 120, blame: ['open'], actions: ['reduce-fanout'] },
  },
  {
    name: 'workers that spin after their runner has died',
    groups: [runner, { id: 'workers', ...pytest, parent: 'runner', count: from(0, 3), cpu: 1 }],
    expect: { quietUntil: 600, by: 800, blame: ['workers'], actions: ['kill'], isOne: true },
  },
  {
    name: 'two different scripts that grow alike',
    groups: [
      { id: 'larger', name: 'python3', kind: 'other', script: 'a', ...under('main'), count: from(0), mib: leak(10) },
      { id: 'other', name: 'python3', kind: 'other', script: 'b', ...under('main'), count: from(0), mib: leak(6) },
    ],
    expect: { lead: 60, blame: ['larger'], actions: ['kill'] },
  },
  {
    name: 'agents that a session started, whose binary is named after its version',
    groups: [session('started', { ...under('main'), count: (t) => Math.max(0, t) / 40, mib: 500 })],
    expect: { lead: 120, blame: ['started'], actions: ['reduce-fanout'], says: /^\d+ agents of / },
  },
  {
    name: 'a language server that leaks in every session',
    ...LONG,
    groups: ofEach(5, { name: 'gopls', kind: 'server', tool: 'gopls', mib: leak(0.7) }),
    expect: { lead: 600, blame: ['copies'], actions: ['ask-person'], isOne: true },
  },
  {
    name: 'scripts that were left listening, beside an unknown binary and a build daemon',
    groups: [
      gone,
      left('python3', { count: 6, mib: 2000 }),
      left('store', { mib: 600 }),
      left('java', { kind: 'server', tool: 'gradle', mib: 600 }),
    ],
    expect: { lead: 600, blame: ['python3'], actions: ['ask-person'], spare: ['store', 'java'], isOne: true },
  },
  {
    name: 'seven copies of a program that hold the memory between them',
    groups: [
      { id: 'copies', name: 'solver', kind: 'other', parent: 'shell', count: 7, mib: 1250 },
      ...[...'abcde'].map((name) => ({ id: name, name, kind: 'app', mib: 880 })),
    ],
    expect: { lead: 600, blame: ['copies'], actions: ['ask-person'], isOne: true },
  },
  {
    name: 'the builds of many sessions fill the cores',
    groups: ofEach(14, { name: 'rustc', kind: 'build', tool: 'rustc', cpu: 0.6 }),
    expect: { by: 700, blame: ['copies'], actions: ['wait'], isOne: true },
  },
  {
    name: 'one MCP server fills the cores from many sessions',
    groups: ofEach(14, { name: 'node', kind: 'mcp', cpu: 0.6 }),
    expect: { by: 700, blame: ['copies'], actions: ['change-setting'], isOne: true },
  },
  {
    name: 'compilers that mostly come and go between scans',
    unseenCpu: from(0, 5.5),
    groups: [{ id: 'cc', name: 'cc1', kind: 'build', ...under('main'), count: from(0, 5), lives: 2, cpu: 0.5 }],
    expect: { by: 700, blame: ['cc'], actions: ['wait'] },
  },
  {
    name: 'idle sessions fill the cores',
    groups: [{ ...idle, count: 40, mib: 150, cpu: 0.2 }],
    expect: { by: 700, blame: ['idle'], actions: ['close-session'], isOne: true },
  },
  {
    name: 'a forgotten browser fills the cores',
    groups: [idle, browser({ cpu: 2 })],
    expect: { by: 700, blame: ['pages'], actions: ['ask-person'], says: /^4 puppeteer processes/ },
  },
  {
    name: 'a forgotten browser beside a build helper that sleeps',
    ...LONG,
    groups: [idle, browser(), { id: 'helper', name: 'esbuild', kind: 'build', ...under('idle') }],
    expect: { by: 3000, blame: ['pages'], actions: ['ask-person'] },
  },
];

const healthy = [
  {
    name: 'a browser that a quiet script is connected to',
    ...LONG,
    groups: [
      idle,
      browser({ tool: 'chrome' }),
      { id: 'job', name: 'ruby', kind: 'other', ...under('idle'), cpu: 0.02 },
    ],
  },
  {
    name: 'workers that hold their cores under a runner that lives',
    groups: [
      { ...runner, until: HOUR },
      { id: 'workers', ...pytest, parent: 'runner', count: from(0, 3), cpu: 1 },
    ],
  },
];

export const togetherCases = [...troubles, ...healthy.map((c) => ({ ...c, healthy: true }))].map((scenario) => ({
  machine: linux(16, 8),
  seconds: 1200,
  ...scenario,
}));
