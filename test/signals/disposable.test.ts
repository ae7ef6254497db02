import { expect, test } from 'vitest';
import { isPassive } from '../../src/signals/disposable.ts';
import { Signals } from '../../src/signals/signals.ts';
import { observe } from '../support/snapshots.ts';

/** Each row is what an ended session left, with PIDs from 10. `below` starts a row from the one before it. */
function disposable(rows) {
  const processes = rows.map(({ below, ...row }, n) => ({
    pid: 10 + n,
    ppid: below ? 9 + n : 1,
    owner: 5,
    pgid: 10 + n,
    ...row,
  }));
  return observe(new Signals(), { processes }, 90).processes.map(({ standing }) => standing === 'disposable');
}

const TEST = { kind: 'test' };
const OPEN_BROWSER = { ...TEST, tool: 'chrome', listens: true };
const SEARCH = { kind: 'search' };
const MCP = { kind: 'mcp' };
const SHELL = { kind: 'shell' };
const SCRIPT = { ...SHELL, isScript: true };
const JOB = { name: 'python3' };
const TIMEOUT = { name: 'timeout' };
const TASK = { ...TEST, tool: 'npm' };
const below = (row) => ({ ...row, below: true });

test.each([
  ['tests, searches and MCP servers', [TEST, SEARCH, MCP], [true, true, true]],
  [
    'builds, servers, models and unknown programs',
    [{ kind: 'build' }, { kind: 'server' }, { kind: 'model' }, JOB],
    [false, false, false, false],
  ],
  ['tests under nohup', [{ ...TEST, detached: true }, below(TEST)], [false, false]],
  ['tests below a shell under nohup', [{ ...SHELL, detached: true }, below(TEST)], [false, false]],
  [
    'what listens',
    [
      { ...MCP, listens: true },
      { ...TEST, listens: true },
    ],
    [false, true],
  ],
  [
    'a test below wrappers',
    [SHELL, below({ name: 'timeout' }), below({ tool: 'npx' }), below(TEST)],
    [false, false, false, true],
  ],
  ["a test's helpers", [TEST, below(SHELL), below({ kind: 'build' })], [true, true, true]],
  ['a build daemon below a test', [TEST, below({ kind: 'build', listens: true })], [false, false]],
  ['a browser that a job beside it may call', [OPEN_BROWSER, below(TEST), JOB], [false, false, false]],
  ['a browser that tests under nohup may call', [OPEN_BROWSER, { ...TEST, detached: true }], [false, false]],
  ['a browser beside a dev server', [OPEN_BROWSER, { kind: 'server' }], [true, false]],
  ["a test's browser beside a job", [TEST, below(OPEN_BROWSER), JOB], [true, true, false]],
  ['a browser that a job drives', [JOB, below(TEST)], [false, false]],
  ['a search that runs a job', [SEARCH, below(JOB)], [false, false]],
  ["a search in a job's pipeline", [JOB, { ...SEARCH, pgid: 10 }], [false, false]],
  ['a search under timeout that feeds a job', [TIMEOUT, below(SEARCH), JOB], [false, false, false]],
  ['a search under timeout that feeds tee', [TIMEOUT, below(SEARCH), { name: 'tee' }], [false, false, false]],
  ['a search that a job under timeout feeds', [TIMEOUT, below(JOB), SEARCH], [false, false, false]],
  ['a search under timeout, and a later job', [TIMEOUT, below(SEARCH), { ...JOB, bornAt: 5 }], [false, true, false]],
  ['a search that feeds a job of no known session', [SEARCH, { ...JOB, owner: undefined, pgid: 10 }], [false, false]],
  ['a search that an agent feeds', [SEARCH, { kind: 'agent', owner: 11, pgid: 10 }], [false, false]],
  ['a search beside a daemon', [SEARCH, { ...JOB, owner: undefined }], [true, false]],
  ['a search with a filter', [{ name: 'head' }, { ...SEARCH, pgid: 10 }], [false, true]],
  ...['sed', 'awk', 'sort', 'uniq', 'time'].map((name) => [
    `a search that feeds ${name}`,
    [{ name }, { ...SEARCH, pgid: 10 }],
    [false, false],
  ]),
  [
    'a search whose filter fills a file',
    [
      { name: 'cut', detached: true },
      { ...SEARCH, pgid: 10 },
    ],
    [false, false],
  ],
  ['a task that is only named as a test', [TASK, below(SHELL), below({ kind: 'build' })], [false, false, false]],
  ['a task with a real test', [TASK, below(SHELL), below(TEST)], [true, false, true]],
  ['a task with more to do after its test', [TASK, below(SCRIPT), below(TEST)], [false, false, false]],
  ['a task with a test and a job', [TASK, below(TEST), { ...JOB, ppid: 10 }], [false, true, false]],
  ['a search that feeds a loop', [SHELL, { ...SEARCH, pgid: 10 }], [false, false]],
  ['a test whose filter fills a file', [TEST, { name: 'tail', pgid: 10, detached: true }], [false, false]],
  ['a test whose filter only prints', [TEST, { name: 'tail', pgid: 10 }], [true, false]],
  ['a search that feeds tee', [{ name: 'tee' }, { ...SEARCH, pgid: 10 }], [false, false]],
  ['a search below its shell', [SHELL, below({ ...SEARCH, pgid: 10 })], [false, true]],
  ["a script's test, with its helper", [SCRIPT, below(TEST), below(JOB)], [false, false, false]],
  ["a script's search", [SCRIPT, below(SEARCH)], [false, false]],
  ["a script's MCP server", [SCRIPT, below(MCP)], [false, true]],
  ["a test's script", [TEST, below(SCRIPT), below(SEARCH)], [true, true, true]],
  ["an MCP server's download, just begun", [MCP, below({ bornAt: 80 })], [false, false]],
  ["an MCP server's shell that waits", [MCP, below(SHELL), below({ name: 'sleep' })], [false, false, false]],
  ['the shell between an MCP server and its runner', [MCP, below(SHELL), below(MCP)], [true, true, true]],
  ["an MCP server's package update", [MCP, below({ tool: 'npm' })], [false, false]],
  ["an MCP server's package update, just begun", [MCP, below({ tool: 'npm', bornAt: 80 })], [false, false]],
  ["an MCP server's runner of another", [MCP, below({ tool: 'npx' }), below(MCP)], [true, true, true]],
  ["an MCP server's long job", [MCP, below(JOB)], [false, false]],
  ["a step of an MCP server's long script", [MCP, below(SHELL), below({ bornAt: 80 })], [false, false, false]],
  ['a busy shell with input, where no counter shows its use', [{ ...SHELL, cores: 1, hasInput: true }], [false]],
  ['a shell that spins at the end of its input', [{ ...SHELL, cores: 1, hasInput: true, ioBytes: 9 }], [true]],
  ['a busy shell that has more to do after its loop', [{ ...SHELL, cores: 1, mayGoOn: true }], [false]],
  ['a shell that spins while its script waits', [SCRIPT, below({ ...SHELL, cores: 1 })], [false, false]],
  [
    'a shell that spins beside a step',
    [SCRIPT, below({ ...SHELL, cores: 1 }), { ppid: 10, name: 'sleep' }],
    [false, true, false],
  ],
  ['a shell that spins, and one that sleeps', [{ ...SHELL, cores: 0.1 }, SHELL], [true, false]],
  ['a busy shell that starts things', [{ ...SHELL, cores: 0.3 }, below({ name: 'sleep' })], [false, false]],
])('%s', (_, rows, expected) => expect(disposable(rows)).toEqual(expected));

test('a busy shell that reads or writes is at work', () => {
  const signals = new Signals();
  const standings = [0, 30, 60, 90, 120].map((seconds) => {
    const shell = { pid: 10, owner: 5, kind: 'shell', cores: 1, ioBytes: seconds };
    return observe(signals, { processes: [shell] }, seconds, seconds).processes[0].standing;
  });
  expect(new Set(standings)).toEqual(new Set(['wanted']));
});

test('what runs a session is protected with it', () => {
  const processes = [
    { pid: 10, kind: 'shell' },
    { pid: 11, ppid: 10, kind: 'agent' },
    { pid: 12, ppid: 10 },
  ];
  expect(observe(new Signals(), { processes }).processes.map(({ standing }) => standing)).toEqual([
    'protected',
    'protected',
    'wanted',
  ]);
});

test('a package manager is a mere wrapper only while it has started something', () => {
  const npm = { pid: 10, ppid: 1, name: 'npm', kind: 'other', tool: 'npm' };
  expect([[npm], [npm, { pid: 11, ppid: 10 }]].map((all) => isPassive(npm, all))).toEqual([false, true]);
});
