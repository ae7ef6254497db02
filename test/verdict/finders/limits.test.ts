import { expect, test } from 'vitest';
import { agent, child, several, T0 } from '../../support/snapshots.ts';
import { alertOn, blamed, culpritsFor, SHOP } from '../blame.ts';

const under = (fields) => ({ ppid: 5, owner: 5, ...fields });
const crowd = (count, pid, fields) => several(count, pid, under(fields));

/** The arguments of `culpritsFor`, for a machine on which this table is short. */
const short = (table, limit, ...processes) => [
  {
    sessions: SHOP,
    processes: [agent(5), ...processes.flat()],
    limits: { [table]: { max: limit.used + 1, ...limit } },
  },
  alertOn('limits', table),
];
const told = (...args) => culpritsFor(...short(...args)).map(({ text, fix }) => `${fix.action}: ${text}`);
const actions = (...args) => culpritsFor(...short(...args)).map(({ fix }) => fix.action);

test('zombies are blamed on the parent that does not reap them', () => {
  expect(told('processes', { used: 12 }, crowd(9, 10, { zombie: true }))).toEqual([
    'close-session: Claude Code session 5 in shop: 10 processes, 9 of them zombies',
  ]);
});

test("only the largest crowd of a session's commands is killed, and never its work", () => {
  const among = (...crowds) => actions('processes', { used: 20 }, ...crowds);
  expect(among(crowd(10, 10, { name: 'a' }), crowd(8, 30, { name: 'b' }))).toEqual(['kill', 'reduce-fanout']);
  expect(among(crowd(10, 10, { kind: 'test' }))).toEqual(['reduce-fanout']);
  expect(culpritsFor(...short('processes', { used: 20 }, crowd(9, 10, { tool: 'npx' })))[0]).toMatchObject({
    text: '9 npx processes of Claude Code session 5 in shop: 9 processes',
    fix: { action: 'change-setting', text: expect.stringContaining('status line or hook') },
  });
});

test('a kill takes only the command lines that fill the table', () => {
  const quiet = [11, 12, 13].map((pid) => under({ pid, pgid: pid }));
  const [{ fix, processes }] = culpritsFor(...short('processes', { used: 50 }, quiet, crowd(40, 100, { pgid: 100 })));
  expect([fix.action, processes.length]).toEqual(['kill', 40]);
});

test("a kill spares the session's other scripts and builds, though they hold a real share", () => {
  const upload = under({ pid: 9, pgid: 9, script: 'upload', ports: 60 });
  const crawlers = [11, 12, 13].map((pid) => under({ pid, pgid: pid, script: 'crawl', ports: 142 }));
  expect(blamed(...short('ports', { used: 490 }, upload, crawlers))).toEqual(['kill 11 12 13']);

  const build = under({ pid: 9, kind: 'build', name: 'make', files: 350 });
  const worker = { pid: 10, kind: 'test', name: 'vitest', startedAt: T0 };
  const leaker = [0, 1, 2, 3].map((n) =>
    under({ ...worker, files: 100 + 800 * n, bornAt: 10 * n, diesAt: 10 * n + 10 }),
  );
  expect(blamed(...short('files', { used: 2900 }, build, leaker))).toEqual(['kill 10']);
});

test('threads that fill the table are blamed on their process', () => {
  expect(told('processes', { used: 9100 }, { pid: 9, name: 'java', threads: 9000 }, crowd(30, 10, {}))).toEqual([
    'ask-person: java process 9, of no known session: 1 process with 9000 threads',
  ]);
});

test.each([
  ['ptys', 'pseudo-terminals'],
  ['files', 'open files'],
  ['watches', 'inotify watches'],
  ['ports', 'ephemeral ports'],
])('%s are blamed on those that hold a real share, or on nobody', (table, noun) => {
  const [app, command] = [{ pid: 9, kind: 'app', name: 'Desk', [table]: 300 }, child(10, 5, { [table]: 150 })];
  const all = [table, { used: 460 }, app, command, { pid: 11, [table]: 3 }];
  expect(told(...all)[0]).toBe(`ask-person: Desk process 9, of no known session: 300 ${noun}`);
  expect(blamed(...short(...all))).toEqual(['ask-person 9', 'wait 10']);
  expect(blamed(...short(table, { used: 200 }, command))).toEqual(['kill 10']);
  expect(told(table, { used: 2000 }, command)).toEqual([
    `ask-person: the cause is not visible: no process in sight explains 1850 ${noun}`,
  ]);
});

test('like servers of many sessions are one culprit, and unlike programs are none', () => {
  const pids = Array.from({ length: 12 }, (_, n) => 100 + 2 * n);
  const servers = pids.flatMap((pid) => [
    agent(pid),
    child(pid + 1, pid, { kind: 'server', tool: 'vite', watches: 50 }),
  ]);
  expect(told('watches', { used: 600 }, servers)).toEqual([
    'ask-person: 12 vite processes of 12 sessions: 600 inotify watches',
  ]);
  const unlike = pids.map((pid) => ({ pid, name: `app${pid}`, watches: 50 }));
  expect(culpritsFor(...short('watches', { used: 600 }, unlike))).toMatchObject([
    {
      processes: [],
      text: expect.stringContaining('no one cause'),
      fix: { text: expect.stringContaining('max_user_watches') },
    },
  ]);
});

test('closed connections come before a holder of fewer ports, which is then not killed', () => {
  const limit = { used: 1000, closed: 700, closedTo: 5432 };
  expect(told('ports', limit, child(10, 5, { name: 'load', ports: 290 }))).toEqual([
    'wait: 700 ephemeral ports are kept by closed connections (TIME_WAIT), most of them to port 5432: which program opened them is not visible',
    'wait: load process 10 of Claude Code session 5 in shop: 290 ephemeral ports',
  ]);
  expect(actions('ports', { used: 1000, closed: 200 }, child(10, 5, { ports: 790 }))).toEqual(['kill', 'wait']);
});

test('a command is not killed for a third of a table, nor while half of it is free', () => {
  const others = [20, 21].map((pid) => ({ pid, kind: 'app', name: `app${pid}`, watches: 300 }));
  expect(actions('watches', { used: 950 }, child(10, 5, { watches: 350 }), others)).not.toContain('kill');
  expect(actions('ports', { used: 400, max: 1000 }, child(10, 5, { ports: 390 }))).toEqual(['wait']);
});

test('of MCP servers that share a name, only the holder is blamed', () => {
  const servers = [2, 900, 3].map((ports, n) => child(10 + n, 5, { kind: 'mcp', name: 'node', ports }));
  expect(blamed(...short('ports', { used: 910 }, servers))).toEqual(['change-setting 11']);
});
