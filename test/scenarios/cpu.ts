// CPU that is burnt, each beside a machine that looks like it and is well. The expectations are model-labelled.
import { burst, ended, HOUR, under } from './cases.ts';
import { linux, mac, session } from './machine.ts';

const from =
  (start, count = 1) =>
  (t) =>
    t >= start ? count : 0;
const onBoth = (scenario) =>
  Object.entries({ Linux: linux(64, 12), Mac: mac(64, 12) }).map(([os, machine]) => ({
    seconds: 1200,
    machine,
    ...scenario,
    name: `${scenario.name}, on ${os}`,
  }));

const BYSTANDERS = ['main', 'main-mcp', 'shell', 'terminal', 'system', 'browser', 'browser-helpers', 'editor'];
const LONG = { seconds: 1.5 * HOUR, every: 20 };
const idle = session('idle', { idleSince: 0, cpu: 0.002 });
const headless = (owner, parent, pages = {}) => [
  { id: 'root', name: 'firefox', kind: 'test', tool: 'firefox', owner, parent, count: from(0), mib: 200 },
  { id: 'pages', name: 'Web Content', kind: 'test', parent: 'root', owner, count: from(0, 3), cpu: 0.6, ...pages },
];
const script = (more) => ({ id: 'script', name: 'ruby', kind: 'other', ...under('main'), count: from(0), ...more });
const driver = (more) => script({ ...under('idle'), ...more });
const forgotten = { quietUntil: 2400, by: HOUR, blame: ['pages', 'root'], actions: ['ask-person'], spare: BYSTANDERS };
const spins = { quietUntil: 540, by: 700, blame: ['script'], actions: ['kill'], spare: BYSTANDERS };
const taskOutput = (gib) => [{ path: '/tmp/claude-501/-shop/1/tasks/a.output', gib, writer: 'script' }];
const compilers = (more) => ({ id: 'cc', name: 'cc1', kind: 'build', ...under('main'), lives: 20, cpu: 1, ...more });

const troubles = [
  {
    name: 'a browser that the MCP server of an idle session opened',
    ...LONG,
    groups: [idle, { id: 'server', name: 'node', kind: 'mcp', ...under('idle') }, ...headless('idle', 'server')],
    expect: forgotten,
  },
  {
    name: 'a browser under a script that hangs, until it is ended',
    ...LONG,
    groups: [idle, driver({ cpu: 0 }), ...headless('idle', 'script', { until: 4500, ioMib: 1 })],
    expect: { ...forgotten, calmsAt: 4500, spare: [...BYSTANDERS, 'script'] },
  },
  {
    name: 'a forgotten browser whose pages pause now and then',
    ...LONG,
    groups: [idle, ...headless('idle', undefined, { cpu: (t) => 0.1 + burst(120, 70)(t) })],
    expect: forgotten,
  },
  {
    name: 'a forgotten browser under an app that hosts sessions',
    ...LONG,
    groups: [{ id: 'host', name: 'codex', kind: 'host', cpu: 0.02 }, ...headless('host')],
    expect: forgotten,
  },
  { name: 'a forgotten browser of no known session', ...LONG, groups: headless(), expect: forgotten },
  {
    name: 'a browser of an ended session, too light for any other alert',
    ...LONG,
    groups: [ended(20), ...headless('ended')],
    expect: { ...forgotten, actions: ['kill'] },
  },
  {
    name: 'dozens of idle sessions that each burn a little',
    ...LONG,
    groups: [
      session('many', { count: 36, mib: 200, idleSince: 0, cpu: 0.05 }),
      session('asleep', { count: 3, idleSince: 0, cpu: 0 }),
      session('waiting', { idleSince: 0, cpu: 0.05 }),
      script({ ...under('waiting'), cpu: 0.5 }),
    ],
    expect: { ...forgotten, blame: ['many'], actions: ['close-session'], spare: [...BYSTANDERS, 'asleep', 'waiting'] },
  },
  { name: 'a loop that polls a few bytes', groups: [script({ cpu: 1, ioMib: 0.002 })], expect: spins },
  { name: 'a loop that makes data to throw it away', groups: [script({ cpu: 1, ioMib: 4000 })], expect: spins },
  {
    name: 'a loop that floods its log',
    groups: [script({ cpu: 1, ioMib: 1 })],
    files: taskOutput((t) => Math.max(0, t) / 1024),
    expect: { ...spins, by: 800 },
  },
  {
    name: 'a spinner among jobs that are busier',
    groups: [script({ id: 'jobs', count: from(-300, 5), cpu: 1.5, ioMib: 2 }), script({ cpu: 0.95, ioMib: 0 })],
    expect: { ...spins, spare: ['jobs'] },
  },
  {
    name: 'a job whose data stops while it goes on burning',
    seconds: 2400,
    groups: [script({ cpu: 1, ioMib: (t) => (t < 900 ? 1 : 0) })],
    expect: { ...spins, quietUntil: 1500, by: 1900 },
  },
  {
    name: 'loops that share all cores, so that none holds one',
    groups: [script({ count: from(0, 24), cpu: 0.5 })],
    expect: spins,
  },
  {
    name: 'a load out of sight, beside a little work',
    unseenCpu: from(0, 11),
    groups: [script({ cpu: 0.6 })],
    expect: { by: 700, blame: [], actions: ['wait'], spare: [...BYSTANDERS, 'script'] },
  },
  {
    name: 'a load that dozens of working sessions share',
    groups: [session('many', { count: 30, mib: 200, cpu: from(0, 0.4) })],
    expect: { by: 700, blame: [], actions: ['wait'], spare: [...BYSTANDERS, 'many'] },
  },
].flatMap(onBoth);

const healthy = [
  { name: 'a browser of a working session', ...LONG, groups: headless('main') },
  {
    name: 'a browser that a script drives while its session is idle',
    ...LONG,
    groups: [idle, driver({ cpu: 0.02 }), ...headless('idle', 'script')],
  },
  {
    name: "a browser under the person's long test run",
    ...LONG,
    groups: [{ id: 'suite', name: 'node', kind: 'test', parent: 'shell' }, ...headless(undefined, 'suite')],
  },
  {
    name: 'a browser that sleeps in an idle session',
    ...LONG,
    groups: [idle, ...headless('idle', 'idle', { cpu: 0.01 })],
  },
  {
    name: "a long call in the person's own browser",
    ...LONG,
    groups: [{ id: 'call', name: 'firefox', kind: 'browser', count: 3, cpu: 1.1 }],
  },
  {
    name: 'a build, an encode and a job that idle sessions wait for',
    ...LONG,
    groups: [
      idle,
      compilers({ ...under('idle'), count: 3 }),
      driver({ id: 'encode', kind: 'build', tool: 'ffmpeg', cpu: 3 }),
      driver({ cpu: 1, ioMib: 0.1 }),
    ],
  },
  { name: 'dozens of sessions that work', ...LONG, groups: [session('many', { count: 36, mib: 200, cpu: 0.05 })] },
  {
    name: 'dozens of idle sessions that sleep',
    ...LONG,
    groups: [session('many', { count: 36, mib: 200, idleSince: 0, cpu: 0.005 })],
  },
  {
    name: 'a job that reads a large batch every few minutes',
    seconds: HOUR,
    groups: [ended(60), script({ ...under('ended'), detached: true, cpu: 1, ioMib: (t) => burst(420, 10)(t) })],
  },
  {
    name: 'a job that also keeps a log',
    groups: [script({ cpu: 1, ioMib: 5 })],
    files: taskOutput((t) => Math.max(0, t) / 20_000),
  },
  {
    name: 'jobs that fill every core with their data',
    groups: [script({ count: from(0, 12), cpu: 1, ioMib: 2 })],
    expect: { mayWait: true },
  },
  {
    name: 'a build that fills every core and ends, beside a steady script',
    seconds: HOUR,
    groups: [compilers({ count: from(0, 12), until: 1500 }), script({ count: 1, cpu: 0.7 })],
    expect: { mayWait: true, spare: [...BYSTANDERS, 'script'] },
  },
  { name: 'a load out of sight that leaves room', unseenCpu: from(0, 8) },
]
  .flatMap(onBoth)
  .map((scenario) => ({ ...scenario, healthy: true }));

export const cpuCases = [...troubles, ...healthy];
