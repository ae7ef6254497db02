// Who is blamed for memory, each beside a machine that looks like it and is not. The expectations are model-labelled.
import { HOUR, under, vm } from './cases.ts';
import { linux, mac, session } from './machine.ts';

const since0 = (t) => Math.max(0, t);
const from =
  (start, count = 1) =>
  (t) =>
    t >= start ? count : 0;
const onBoth = (scenario) =>
  Object.entries({ Linux: linux(16, 8, { swapGiB: 4 }), Mac: mac(16, 8) }).map(([os, machine]) => ({
    seconds: HOUR,
    machine,
    ...scenario,
    name: `${scenario.name}, on ${os}`,
  }));

const INNOCENT = ['main', 'main-mcp', 'shell', 'terminal', 'system', 'monitor'];
const monitor = { id: 'monitor', name: 'node', kind: 'system', tool: 'mac-pressure', mib: (t) => 50 + since0(t) / 20 };
/** Each of `count` gains its part of what fills either machine in about ten minutes. */
const leak = (count) => ({ count: from(0, count), mib: (t) => 100 + (22 * since0(t)) / count, cpu: 0.2 });
const jest = { name: 'node', kind: 'test', tool: 'jest', owner: 'main' };
const run = (until, workers) => [
  { id: 'runner', ...jest, parent: 'main', count: from(0), until, mib: 90 },
  { id: 'workers', ...jest, parent: 'runner', ...workers },
];
const server = (tool, more) => ({ id: tool, name: 'node', kind: 'server', tool, ...under('gone'), ...more });
const gone = session('gone', { count: 6, until: -600, mib: 10 });
/** Leaves either machine short once 7 GiB more are held. */
const crowd = session('others', { count: 10, mib: (t) => Math.min(720, 300 + since0(t)) });
const replicas = (mib) => ({ name: 'api', image: 'shop/api', count: 3, mib, cpu: 0.2 });

const troubles = [
  {
    name: 'workers that leak after their runner has died',
    groups: [monitor, ...run(40, leak(3))],
    expect: { lead: 120, blame: ['workers'], actions: ['kill'], spare: INNOCENT, isOne: true },
  },
  {
    name: 'workers whose runner was never seen',
    groups: [{ id: 'workers', ...jest, isWorker: true, ...leak(5) }],
    expect: { lead: 120, blame: ['workers'], actions: ['kill'], isOne: true },
  },
  {
    name: 'as many workers under a runner that lives',
    groups: run(HOUR, leak(5)),
    expect: { lead: 120, blame: ['workers', 'runner'], actions: ['reduce-fanout'], isOne: true },
  },
  {
    name: 'workers without a runner that were started under nohup',
    groups: run(40, { ...leak(3), detached: true }),
    expect: { lead: 120, blame: ['workers'], actions: ['ask-person'] },
  },
  {
    name: 'two scripts that leak alike, beside a steady one of their name',
    groups: [
      { id: 'steady', name: 'ruby', kind: 'other', ...under('main'), mib: 900 },
      { id: 'leakers', name: 'ruby', kind: 'other', ...under('main'), ...leak(2) },
    ],
    expect: { lead: 60, blame: ['leakers'], actions: ['kill'], spare: ['steady', ...INNOCENT], isOne: true },
  },
  {
    name: 'two working sessions that leak alike',
    groups: [session('leakers', leak(2))],
    expect: { lead: 120, blame: ['leakers'], actions: ['close-session'], spare: INNOCENT, isOne: true },
  },
  {
    name: 'a leak that exits just in time',
    seconds: 900,
    every: 2,
    survives: true,
    groups: [monitor, { id: 'leak', name: 'perl', kind: 'other', ...under('main'), ...leak(1), until: 680 }],
    expect: { by: 600, calmsAt: 680, blame: ['leak'], actions: ['kill'], spare: INNOCENT },
  },
  {
    name: 'different servers that six sessions left, and their database',
    survives: true,
    groups: [
      gone,
      crowd,
      server('next', { count: 4, mib: 1100 }),
      server('storybook', { count: 3, mib: 700, detached: true }),
      server('redis', { mib: 500 }),
    ],
    expect: { lead: 1800, blame: ['next', 'storybook'], actions: ['ask-person'], spare: ['redis'], isOne: true },
  },
  {
    name: 'one of the servers that were left leaks',
    groups: [gone, server('vite', { count: 4, mib: 150 }), server('next', { mib: leak(1).mib })],
    expect: { lead: 120, blame: ['next'], actions: ['ask-person'], spare: ['vite'] },
  },
  {
    name: 'agents that a session started, each with a launcher and a heavy MCP server',
    groups: [
      session('nested', { ...under('main'), client: 'codex', count: (t) => since0(t) / 40, mib: 40 }),
      { id: 'inner', name: 'codex', kind: 'agent', ...under('nested'), count: (t) => since0(t) / 40, mib: 100 },
      {
        id: 'servers',
        name: 'java',
        kind: 'mcp',
        parent: 'inner',
        owner: 'nested',
        count: (t) => since0(t) / 40,
        mib: 700,
      },
    ],
    expect: { lead: 120, blame: ['nested', 'inner', 'servers'], actions: ['reduce-fanout'], spare: INNOCENT },
  },
  {
    name: 'memory that goes to something out of sight',
    groups: [monitor],
    unseenMib: leak(1).mib,
    expect: { lead: 120, blame: [], actions: ['ask-person'], spare: INNOCENT, says: /^the cause is not visible/ },
  },
  {
    name: 'replicas that leak alike, beside a steady copy',
    seconds: 1500,
    groups: [vm(3)],
    docker: {
      vmGiB: 8,
      containers: [replicas((t) => 300 + 1.4 * since0(t)), { name: 'canary', image: 'shop/api', mib: 300, cpu: 0.2 }],
    },
    expect: { lead: 100, container: 'api', actions: ['stop-container'], isOne: true, says: /^3 growing containers/ },
  },
  {
    name: 'a full Docker that no one container explains',
    seconds: 600,
    groups: [vm(3)],
    docker: { vmGiB: 8, containers: [...'abcdefghijklmn'].map((name) => ({ name, mib: 520, cpu: 0.1 })) },
    expect: { lead: 300, blame: [], actions: ['ask-person'], says: /^no one cause is visible: many containers/ },
  },
];

const healthy = [
  { name: 'small workers that have lost their runner', groups: run(40, { count: from(0, 3), mib: 150 }) },
  { name: 'a few small servers that were left', groups: [gone, server('vite', { count: 5, mib: 200 })] },
  { name: 'some memory out of sight, with room to spare', unseenMib: 3000 },
  { name: 'steady replicas', groups: [vm(3)], docker: { vmGiB: 8, containers: [replicas(900)] } },
];

export const blameCases = [...troubles, ...healthy.map((c) => ({ ...c, seconds: 900, healthy: true }))].flatMap(onBoth);
