import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PROCESS_KINDS } from '../../../src/core/kinds.ts';
import { planClose, standingsWithout } from '../../../src/sessions/close/plan.ts';
import { processWith, scanWith } from '../builders.ts';

const TERMINAL = '/dev/pts/1';
const owned = (pid, ppid, kind, fields) => processWith(pid, ppid, kind, { owner: 10, ...fields });

function planOf(others, rootFields = {}, scanFields = {}) {
  const root = processWith(10, 1, 'agent', { client: 'claude', ...rootFields });
  const plan = planClose(root, scanWith([root, ...others], scanFields));
  const pidsIn = (list) => list.map((one) => (one.process ?? one).pid);
  return Object.fromEntries(Object.entries(plan).map(([part, list]) => [part, pidsIn(list)]));
}

test('signals the client and what is disposable, and leaves every other command to the client', () => {
  const others = [
    owned(11, 10, 'agent', { pgid: 10 }),
    owned(12, 11, 'mcp', { pgid: 10 }),
    owned(13, 11, 'shell'),
    owned(14, 13, 'test', { pgid: 13 }),
    owned(15, 11, 'shell'),
    owned(16, 15, 'other', { pgid: 15, name: 'curl' }),
  ];
  expect(planOf(others)).toMatchObject({
    signalled: [10, 11, 12, 14],
    killedOutright: [],
    commands: [13, 15, 16],
    work: [13, 15, 14, 16],
    wanted: [15, 16],
  });
});

test('a command that only sleeps has more to do, and a long job of an MCP server is wanted', () => {
  expect(planOf([owned(11, 10, 'shell'), owned(12, 11, 'other', { pgid: 11, name: 'sleep' })]).wanted).toEqual([11]);
  expect(planOf([owned(11, 10, 'mcp', { pgid: 10 }), owned(12, 11, 'build', { pgid: 10 })])).toMatchObject({
    signalled: [10],
    wanted: [11, 12],
  });
});

test.each([
  ['terminal', 'other', [11]],
  ['terminal', 'shell', [11]],
  ['terminal', 'test', [11]],
  ['elsewhere', 'shell', []],
  ['unread', 'mcp', []],
  ['unread', 'test', []],
])('a child with %s input is wanted, though of kind %s', (source, kind, endangered) => {
  const inputSources = new Map([[11, source]]);
  const plan = planOf([owned(11, 10, kind, { pgid: 10 })], {}, { inputSources });
  expect(plan).toMatchObject({ signalled: [10], wanted: [11], endangered });
});

test("an MCP server's command is wanted, however young and small, and whatever it reads", () => {
  const young = { pgid: 10, startedAt: Date.now(), memoryBytes: 1 };
  const server = owned(11, 10, 'mcp', { pgid: 10 });
  expect(planOf([server, owned(12, 11, 'other', young)])).toMatchObject({ signalled: [10], wanted: [11, 12] });
  const later = [server, owned(12, 11, 'shell', young), owned(13, 12, 'other', { ...young, name: 'sleep' })];
  expect(planOf(later)).toMatchObject({ signalled: [10], wanted: [11, 12] });
});

test('what a start script runs beside its client is wanted, but for a filter', () => {
  const beside = (pid, ppid, kind, fields) => processWith(pid, ppid, kind, { pgid: 10, ...fields });
  const script = { kind: 'shell', client: undefined };
  const plain = [
    beside(11, 10, 'other'),
    beside(12, 11, 'agent', { client: 'claude' }),
    beside(13, 10, 'other', { name: 'tee' }),
  ];
  expect(planOf(plain, script).work).toEqual([]);
  const jobs = [beside(14, 10, 'other'), beside(15, 11, 'server'), beside(16, 10, 'shell')];
  expect(planOf([...plain, ...jobs], script).wanted.toSorted()).toEqual([14, 15, 16]);
});

test('another session that it started is never signalled', () => {
  expect(planOf([owned(11, 10, 'agent', { pgid: 10, client: 'codex' })])).toMatchObject({
    signalled: [10],
    wanted: [11],
  });
});

test.each([
  ['under nohup in a command', [owned(11, 10, 'shell'), owned(12, 11, 'other', { pgid: 11, detached: true })], [10]],
  ["an orphan in a command's group", [owned(11, 10, 'shell'), owned(12, 1, 'other', { pgid: 11 })], [10]],
  ['an orphan of a finished command', [owned(12, 1, 'other', { pgid: 11 })], []],
  ['a server that it shares', [processWith(11, 10, 'host')], []],
])('the client gets no chance to end what is spared: %s', (_, others, killedOutright) => {
  expect(planOf(others).killedOutright).toEqual(killedOutright);
});

test('a service is ended with its workers, but not with what it started under nohup', () => {
  const beside = { pgid: 10, terminal: TERMINAL };
  const others = [
    processWith(11, 10, 'server', { ...beside, ignoresHangup: true }),
    processWith(12, 10, 'other', { ...beside, ignoresHangup: true, isUnderNohup: true }),
    processWith(13, 10, 'other', { ...beside, mayBeUnderNohup: true }),
  ];
  expect(planOf(others, { kind: 'shell', client: undefined, terminal: TERMINAL })).toMatchObject({
    signalled: [10, 11],
    killedOutright: [],
    spared: [12],
    endangered: [],
  });
});

test("what a terminal's hang-up would end is not called spared", () => {
  const kept = owned(11, 10, 'other', { pgid: 10, terminal: TERMINAL, isKept: true });
  const unowned = processWith(12, 1, 'other', { pgid: 10, terminal: TERMINAL });
  expect(planOf([kept, unowned], { terminal: TERMINAL })).toMatchObject({ spared: [], endangered: [11, 12] });
  const shell = processWith(9, 1, 'shell', { terminal: TERMINAL });
  expect(planOf([shell, kept], { ppid: 9, terminal: TERMINAL })).toMatchObject({ spared: [11], endangered: [] });
  expect(planOf([], { isKept: true }).endangered).toEqual([10]);
});

test('in any tree, nothing orphaned, detached, kept or under a host is signalled, nor any wanted command', () => {
  const node = fc.record({
    above: fc.nat(),
    kind: fc.constantFrom(...PROCESS_KINDS.filter((kind) => kind !== 'agent')),
    mark: fc.constantFrom('', '', '', '', 'orphan', 'detached', 'isKept'),
    isLeader: fc.boolean(),
  });
  const property = fc.property(fc.array(node, { maxLength: 12 }), (nodes) => {
    const made = [{ pid: 10, pgid: 10, isSafe: false }];
    for (const [index, { above, kind, mark, isLeader }] of nodes.entries()) {
      const [pid, parent] = [11 + index, made[above % made.length]];
      const isSafe = parent.isSafe || mark !== '' || kind === 'host';
      const fields = { pgid: isLeader ? pid : parent.pgid, [mark]: true, isSafe };
      made.push(owned(pid, mark === 'orphan' ? 1 : parent.pid, kind, fields));
    }
    const { signalled, wanted } = planOf(made.slice(1));
    expect(made.filter(({ pid, isSafe }) => signalled.includes(pid) && (isSafe || wanted.includes(pid)))).toEqual([]);
  });
  fc.assert(property, { numRuns: 300 });
});

test.each([
  ['linux', 'disposable'],
  ['darwin', 'wanted'],
] as const)('on %s, a left test below a job without a session is %s', (os, standing) => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue(os);
  onTestFinished(() => platform.mockRestore());
  const scan = scanWith([processWith(20, 1, 'other'), owned(21, 20, 'test')]);
  expect(standingsWithout([], scan).get(21)?.standing).toBe(standing);
});
