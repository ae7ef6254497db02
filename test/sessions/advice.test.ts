import { expect, test } from 'vitest';
import { listingText } from '../../src/cli/views/sessions.ts';
import { GiB, HOUR_MS, MINUTE_MS, MiB } from '../../src/core/units.ts';
import { adviceOn } from '../../src/sessions/advice.ts';
import { defaultConfig } from '../../src/store/config/load.ts';
import { LINES, writeTranscript } from '../support/transcripts.ts';
import { NOW, processWith, sessionWith } from './builders.ts';

const advise = (sessions, settings = {}) =>
  adviceOn(sessions, 16 * GiB, { ...defaultConfig().sessions, ...settings }, NOW);
const ago = (minutes) => NOW - minutes * MINUTE_MS;

/** Each holds 100 MiB itself, and the rest in an MCP server. */
const holding = (mebibytes, idleMinutes) =>
  idleMinutes.map((minutes, n) =>
    sessionWith(n + 10, {
      lastActiveAt: ago(minutes),
      below: [processWith(n + 100, n + 10, 'mcp', { memoryBytes: (mebibytes - 100) * MiB })],
    }),
  );

test('what sessions hold sets how many fit, unless the setting does', () => {
  expect(advise(holding(300, Array(20).fill(60)))).toEqual([]);
  expect(advise(holding(3000, [0, 60, 0]))).toMatchObject([{ kind: 'too-many', pids: [11] }]);
  expect(advise(holding(3000, [0, 60, 0]), { max: 3 })).toEqual([]);
  expect(advise(holding(12_000, [60]))).toEqual([]);
});

test('with too many open, the idlest are named, and never one in use', () => {
  const sessions = holding(2048, [0, 20, 300, 5, 60, 0]);
  expect(advise(sessions.slice(0, 4))).toEqual([]);
  expect(advise(sessions)).toEqual([
    {
      kind: 'too-many',
      pids: [12, 14],
      text: '6 sessions are open, and hold 12.0 GiB of 16.0 GiB of RAM. Closing the idlest frees 4.0 GiB.',
      command: 'mac-pressure sessions close 12 14',
    },
  ]);
  expect(advise([sessions[0], sessions[3]], { max: 1 })).toEqual([
    {
      kind: 'too-many',
      pids: [],
      text: '2 sessions are open, and sessions.max is 1. Start no more until some have finished.',
    },
  ]);
});

test('an agent that a session started is not advised for closing', () => {
  const inner = sessionWith(11, { owner: 10, lastActiveAt: ago(300) });
  const other = sessionWith(12, { lastActiveAt: ago(20) });
  const outer = sessionWith(10, { lastActiveAt: ago(0), below: [inner.process] });
  expect(advise([outer, inner, other], { max: 1 })).toMatchObject([{ kind: 'too-many', pids: [12] }]);
});

test('a session whose build runs is not advised for closing, however long it has been silent', () => {
  const [building, idle] = [300, 20].map((minutes, index) => sessionWith(index + 10, { lastActiveAt: ago(minutes) }));
  building.tree.members.push({ pid: 30, kind: 'build', memoryBytes: MiB });
  expect(advise([building, idle], { max: 1 })).toMatchObject([{ pids: [11] }]);
});

test('a leak is growth of 500 MiB an hour', () => {
  const sessions = [undefined, 499 * MiB, 500 * MiB].map((growthBytesPerHour, index) =>
    sessionWith(index + 10, { growthBytesPerHour }),
  );
  expect(advise(sessions)).toMatchObject([{ kind: 'leak', command: 'mac-pressure sessions close 12' }]);
});

test.each([
  ['claude', 200, 89, 0, undefined],
  ['claude', 200, 90, 0, 'has run 90 min without compacting. Type /compact in it at its next pause.'],
  ['codex', 200, 120, 0, 'has run over 2 h without compacting. Type /compact in it now.'],
  ['gemini', 95, 500, 0, 'has run 95 min without compacting. Type /compress in it at its next pause.'],
  ['claude', 60, 500, 0, undefined],
  ['claude', 500, 400, 300, undefined],
])('%s, %i min old, compacted %i min ago, idle for %i', (client, age, compacted, idle, text) => {
  const { user, compaction } = LINES[client];
  const transcript = writeTranscript([
    user('a', { at: ago(600) }),
    compaction('s', { at: ago(compacted) }),
    user('b', { at: ago(idle) }),
  ]);
  const advice = advise([sessionWith(10, { client, transcript, startedAt: ago(age), lastActiveAt: ago(idle) })]);
  expect(advice.map((one) => one.text)).toEqual(text ? [`10 (shop) ${text}`] : []);
});

test('a shared server is never advised for closing, and has a stop command only when it was given one', () => {
  const server = { isHost: true, growthBytesPerHour: GiB, lastActiveAt: ago(300) };
  const advice = advise([sessionWith(10, server), sessionWith(11, { ...server, stopCommand: 'stop' })], { max: 1 });
  expect(advice.map(({ kind, command }) => [kind, command])).toEqual([
    ['leak', undefined],
    ['leak', 'stop'],
  ]);
});

test.each([
  ['claude', '/mcp'],
  ['codex', 'enabled = false'],
  ['gemini', 'mcp.excluded'],
])('%s: a global MCP server is costed across sessions, and its entry stays', (client, step) => {
  const mcpServers = [
    { pid: 20, name: 'my docs', isGlobal: true, memoryBytes: 150 * MiB },
    { pid: 21, name: 'scoped', isGlobal: false, memoryBytes: GiB },
  ];
  const sessions = [10, 11].map((pid) => sessionWith(pid, { client, mcpServers }));
  expect(advise(sessions.slice(1))).toEqual([]);
  const text = expect.stringMatching(new RegExp(`"my docs": 300 MiB in 2 copies.*${step}`));
  expect(advise(sessions)).toEqual([{ kind: 'global-mcp', pids: [20, 20], text }]);
});

test('the listing', async () => {
  const mcpServers = [{ name: 'docs', memoryBytes: 80 * MiB }];
  const sessions = [
    sessionWith(4100, {
      startedAt: NOW - 5 * HOUR_MS,
      lastActiveAt: ago(180),
      growthBytesPerHour: 600 * MiB,
      mcpServers,
    }),
    sessionWith(77, { client: 'codex', project: undefined, status: 'busy' }),
  ];
  expect((await listingText(sessions, [{ text: 'Do this.', command: 'this' }], NOW)).split('\n')).toEqual([
    ' PID  CLIENT  PROJECT     AGE     IDLE   MEMORY  PER HOUR  MCP SERVERS',
    '4100  claude  shop        5 h      3 h  100 MiB  +600 MiB  docs 80 MiB',
    '  77  codex   ?        60 min  working  100 MiB         ?  -',
    '',
    '2 sessions, 200 MiB in all.',
    '',
    'Do this.',
    '  this',
  ]);
});
