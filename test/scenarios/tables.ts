// Open files, inotify watches and ephemeral ports. Each trouble is followed by its healthy twin.
import { linux, mac, session } from './machine.ts';

const [MINUTE, HOUR] = [60, 3600];
const OF_MAIN = { parent: 'main', owner: 'main' };
const ramp = (from, to, seconds, start = 0) => [
  [start, from],
  [start + seconds, to],
];
const holder = (table, curve, more) => ({
  id: 'holder',
  name: 'thing',
  kind: 'app',
  holds: { [table]: curve },
  ...more,
});

const FILES = { machine: mac(32, 10), tables: { files: { max: 122_880, unseen: 9000 } } };
const WATCHES = { machine: linux(16, 8), tables: { watches: { max: 124_000 } } };
const ports = (more) => ({ machine: mac(16, 8), tables: { ports: { max: 16_384, ...more } } });
const personStops = (expect) => ({ blame: ['holder'], actions: ['ask-person'], ...expect });

export const tableCases = [
  {
    name: 'an app leaks files over a working day',
    ...FILES,
    seconds: 9 * HOUR,
    every: 20,
    groups: [holder('files', ramp(1000, 115_000, 8 * HOUR))],
    expect: personStops({ quietUntil: 4 * HOUR, lead: 1.8 * HOUR, red: true }),
  },
  {
    name: 'an app opens many files over an hour, and then has enough',
    ...FILES,
    healthy: true,
    seconds: 3 * HOUR,
    groups: [holder('files', ramp(1000, 36_000, HOUR))],
  },
  {
    name: "a session's script takes nearly every file at once, and is ended",
    ...FILES,
    seconds: 30 * MINUTE,
    groups: [holder('files', ramp(0, 110_000, 20), { kind: 'other', ...OF_MAIN, until: 5 * MINUTE })],
    expect: { by: 30, red: true, calmsAt: 5 * MINUTE, blame: ['holder'], actions: ['kill'] },
  },
  {
    name: 'a VM keeps two thirds of the files open all day',
    ...FILES,
    healthy: true,
    seconds: 2 * HOUR,
    groups: [holder('files', (t) => 72_000 + 3000 * Math.sin(t / 200), { kind: 'vm' })],
  },
  {
    name: 'files are taken by an account that cannot be seen',
    machine: linux(16, 8),
    tables: { files: { max: 400_000, unseen: ramp(9000, 400_000, HOUR) } },
    seconds: HOUR,
    groups: [holder('files', 900, { kind: 'other', ...OF_MAIN })],
    expect: { lead: 30 * MINUTE, blame: [], actions: ['ask-person'] },
  },
  {
    name: 'a dev server leaks watches within half an hour',
    ...WATCHES,
    seconds: HOUR,
    groups: [holder('watches', ramp(5000, 124_000, 30 * MINUTE), { kind: 'server', ...OF_MAIN })],
    expect: personStops({ quietUntil: 0, lead: 18 * MINUTE, red: true }),
  },
  {
    name: 'an editor opens a large tree in a minute, and keeps its watches',
    ...WATCHES,
    healthy: true,
    seconds: 2 * HOUR,
    groups: [holder('watches', ramp(2000, 98_000, MINUTE), { kind: 'editor' })],
  },
  {
    name: 'each of fourteen sessions has a dev server with a fifteenth of the watches',
    ...WATCHES,
    seconds: 10 * MINUTE,
    groups: [
      session('many', { count: 14, mib: 100, cpu: 0 }),
      holder('watches', 8200, { kind: 'server', tool: 'vite', parent: 'many', owner: 'many', count: 14 }),
    ],
    expect: personStops({ by: 0 }),
  },
  {
    name: 'each of eight sessions has such a server',
    ...WATCHES,
    healthy: true,
    seconds: 10 * MINUTE,
    groups: [
      session('many', { count: 8, mib: 100, cpu: 0 }),
      holder('watches', 8200, { kind: 'server', tool: 'vite', parent: 'many', owner: 'many', count: 8 }),
    ],
  },
  {
    name: 'a proxy never closes its connections',
    ...ports(),
    seconds: 2 * HOUR,
    groups: [holder('ports', ramp(50, 16_384, 90 * MINUTE), { kind: 'server' })],
    expect: personStops({ quietUntil: 0, lead: 50 * MINUTE, red: true }),
  },
  {
    name: 'a proxy fills its pool of connections over ten minutes',
    ...ports(),
    healthy: true,
    seconds: HOUR,
    groups: [holder('ports', ramp(50, 4000, 10 * MINUTE), { kind: 'server' })],
  },
  {
    name: 'a load test closes connections faster than their ports come back',
    ...ports({ closed: [...ramp(0, 15_800, 25), ...ramp(15_800, 0, 30, 4 * MINUTE)] }),
    seconds: 25 * MINUTE,
    groups: [holder('ports', 64, { kind: 'other', ...OF_MAIN })],
    expect: { by: 30, red: true, calmsAt: 4 * MINUTE, blame: [], actions: ['wait'] },
  },
  {
    name: 'a load test settles at half of the ports',
    ...ports({ closed: (t) => (t < 0 ? 0 : Math.min(t / 60, 1) * (8000 + 300 * Math.sin(t / 15))) }),
    healthy: true,
    seconds: 30 * MINUTE,
    groups: [holder('ports', 64, { kind: 'other', ...OF_MAIN })],
  },
  {
    name: 'an app leaks watches beside an editor that holds more and is steady',
    ...WATCHES,
    seconds: 2 * HOUR,
    groups: [
      holder('watches', 80_000, { id: 'steady', name: 'code', kind: 'editor' }),
      holder('watches', ramp(500, 44_000, HOUR)),
    ],
    expect: personStops({ quietUntil: 0, lead: 30 * MINUTE }),
  },
  {
    name: 'an editor indexes a tree for five minutes, and takes over half of the watches',
    ...WATCHES,
    healthy: true,
    seconds: 30 * MINUTE,
    groups: [holder('watches', ramp(1000, 68_000, 5 * MINUTE), { kind: 'editor' })],
  },
  {
    name: 'one of two test runs of a session leaks ports within three minutes',
    ...ports(),
    seconds: 10 * MINUTE,
    every: 2,
    groups: [
      holder('ports', 12, { id: 'other', kind: 'test', ...OF_MAIN }),
      holder('ports', ramp(10, 16_384, 3 * MINUTE), { kind: 'test', ...OF_MAIN }),
    ],
    expect: { quietUntil: 0, lead: MINUTE, red: true, blame: ['holder'], actions: ['kill'] },
  },
  {
    name: 'a load test takes five minutes to open its connections',
    ...ports(),
    healthy: true,
    seconds: 30 * MINUTE,
    groups: [holder('ports', ramp(0, 6000, 5 * MINUTE), { kind: 'other', ...OF_MAIN })],
  },
  {
    name: 'the dev servers of twelve ended sessions hold the watches',
    ...WATCHES,
    seconds: 10 * MINUTE,
    groups: [
      session('gone', { count: 12, mib: 10, until: -600 }),
      holder('watches', 9500, { kind: 'server', tool: 'vite', parent: 'gone', owner: 'gone', count: 12 }),
    ],
    expect: personStops({ by: 0 }),
  },
];
