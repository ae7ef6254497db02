import { execFileSync } from 'node:child_process';
import { mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOUR_MS } from '../../../src/core/units.ts';
import { closeSession } from '../../../src/sessions/close/close.ts';
import { idleSessions } from '../../../src/sessions/close/close-many.ts';
import { resumeCommand } from '../../../src/sessions/close/report.ts';
import { hasHandovers, readThreads, threadPath, writeThread } from '../../../src/sessions/continuity/store.ts';
import { configSchema } from '../../../src/store/config/schema.ts';
import { readEvents } from '../../../src/store/event-log.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { blind, fakeKernel } from '../../process/end/fake-kernel.ts';
import { sandbox, tempFolder } from '../../support/sandbox.ts';
import { LINES, writeTranscript } from '../../support/transcripts.ts';
import { NOW, processWith, scanWith, sessionWith } from '../builders.ts';

const PERSON = { isAgent: false, conduct: 'interactive' };
const talked = () => ({ cwd: '/my shop', sessionId: 'abc', transcript: writeTranscript([LINES.claude.user('hello')]) });

/** Nothing here is a real process: the scan and the kernel are stand-ins. A share of `null` is a process that ends. */
function rig(
  sessions,
  { caller = PERSON, ancestors = [], settings = {}, continuity = {}, shares = {}, facts = {} } = {},
) {
  const { home } = sandbox();
  const processes = [...new Map(sessions.flatMap(({ tree }) => tree.whole).map((one) => [one.pid, one])).values()];
  const kernel = fakeKernel(
    Object.fromEntries(processes.map(({ pid, ppid, name }) => [pid, { ppid, name, ...facts[pid] }])),
  );
  const jobs = new Set(['job']);
  const context = {
    ...{ home, caller, ancestors, kernel },
    config: configSchema.parse({ sessions: settings, continuity }),
    list: async () => ({ sessions, scan: scanWith(processes) }),
    sampleCpu: async (some) =>
      new Map(some.flatMap(({ pid }) => (shares[pid] === null ? [] : [[pid, shares[pid] ?? 0]]))),
    stopBackground: async ({ args }) => jobs.delete(args[1]),
  };
  const gone = () => processes.map(({ pid }) => pid).filter((pid) => !kernel.table.has(pid));
  return { home, context, kernel, gone, close: (options = {}, pid = 10) => closeSession(pid, context, options) };
}

const withHelpers = () => ({
  below: [processWith(11, 10, 'mcp'), processWith(12, 1, 'other', { name: 'Fix: curl' })],
  ...talked(),
});

test('names what it ends and spares, says how to go on, and stores no conversation unasked', async () => {
  const { home, close, gone } = rig([sessionWith(10, withHelpers())]);
  expect(await close()).toMatchObject({
    isDone: true,
    lines: [
      'Closed Claude Code session 10 (shop): 2 processes, 200 MiB.',
      '  Ended: agent 10, mcp 11',
      '  Spared: "Fix: curl" 12 (detached)',
      "  Resume it with: cd '/my shop' && claude --resume abc",
    ],
  });
  expect([gone(), readThreads(home), hasHandovers(home)]).toEqual([[10, 11], [], false]);
  const text = expect.stringMatching(/Ended: agent 10, mcp 11.*Spared: "Fix: curl" 12/);
  expect(readEvents(home)).toMatchObject([
    { type: 'signalled', pids: expect.arrayContaining([10]) },
    { type: 'session-closed', pid: 10, byAgent: false, text },
  ]);
});

test.each([
  [{ handOver: true }, {}],
  [{}, { enabled: true }],
])('hands the thread over when asked: %j, continuity %j', async (options, continuity) => {
  const { home, close } = rig([sessionWith(10, talked())], { continuity });
  const { lines } = await close(options);
  const [thread] = readThreads(home);
  expect(lines).toContain(
    `  Thread saved for the next Claude Code session in that folder: ${threadPath(home, thread)}`,
  );
  expect([thread.messages[0].text, hasHandovers(home)]).toEqual(['hello', true]);
});

test('says what the supervisor will do about one of its own', async () => {
  const { close, context } = rig([sessionWith(10, talked())]);
  context.supervised = [
    { name: 'other', pid: 9999 },
    { name: 'docs', pid: 10 },
  ];
  expect((await close()).lines).toContainEqual(expect.stringMatching(/task again.*supervise stop docs$/));
});

test('a dry run names the same, and changes nothing', async () => {
  const { home, close, kernel } = rig([sessionWith(10, withHelpers())]);
  expect((await close({ dryRun: true, handOver: true })).lines.slice(0, 3)).toEqual([
    'Would close Claude Code session 10 (shop): 2 processes, 200 MiB.',
    '  Would end: agent 10, mcp 11',
    '  Would spare: "Fix: curl" 12 (detached)',
  ]);
  expect([kernel.sent, readThreads(home), readEvents(home)]).toEqual([[], [], []]);
});

test('a client that would end a kept job on TERM stays open, and by force never gets to', async () => {
  const below = [processWith(11, 10, 'other', { isKept: true })];
  const on = { SIGTERM: ({ table }) => table.delete(10) && table.delete(11) };
  const { close, gone } = rig([sessionWith(10, { below })], { facts: { 10: { on } } });
  expect([(await close()).lines[0], gone()]).toEqual([expect.stringContaining('to spare other 11'), []]);
  const said = ['  Without its exit hooks, so that its jobs live on: agent 10', '  Spared: other 11 (kept)'];
  expect([(await close({ force: true })).lines.slice(2, 4), gone()]).toEqual([said, [10]]);
});

test('a kept job that cannot outlive the session stops the closing, and by force is named as ended', async () => {
  const below = [processWith(11, 10, 'mcp', { isKept: true })];
  const { close, gone } = rig([sessionWith(10, { below })], {
    facts: { 10: { on: { SIGKILL: ({ table }) => table.delete(10) && table.delete(11) } } },
  });
  expect([(await close()).lines[0], gone()]).toEqual([expect.stringContaining('meant to live on: mcp 11'), []]);
  expect((await close({ force: true })).lines[1]).toBe('  Ended: agent 10, mcp 11');
});

test('a background session counts as closed only once its daemon has let it go', async () => {
  expect(
    (await rig([sessionWith(10, { backgroundStop: { command: 'claude', args: ['stop', 'job'] } })]).close()).isDone,
  ).toBe(true);
  expect(
    await rig([sessionWith(10, { backgroundStop: { command: 'claude', args: ['stop', 'lost'] } })]).close(),
  ).toMatchObject({
    isDone: false,
    lines: expect.arrayContaining([expect.stringContaining('claude stop lost')]),
  });
});

test('a shared server is not closed, even by force', async () => {
  const { close, gone } = rig([sessionWith(10, { isHost: true })]);
  expect([(await close({ force: true })).isDone, gone()]).toEqual([false, []]);
});

test("where the scan knows no id, the session's own hooks supply it, and not those of one that it started", async () => {
  const { home, close } = rig([
    sessionWith(10, { client: 'codex', below: [processWith(11, 10, 'agent')] }),
    sessionWith(11, { client: 'codex' }),
  ]);
  const transcriptPath = writeTranscript([LINES.codex.user('hello')]);
  for (const [savedAt, holder] of ['boot-ns-10-100', 'boot-ns-99-100', 'boot-ns-11-100'].entries()) {
    writeThread(home, {
      v: 1,
      client: 'codex',
      sessionId: `s${savedAt}`,
      cwd: '/shop',
      savedAt,
      messages: [],
      holder,
      transcriptPath,
    });
  }
  expect((await close()).lines.at(-1)).toBe('  Resume it with: cd /shop && codex resume s0');
});

test("a Gemini session's id comes from the first line of its transcript", async () => {
  const transcript = writeTranscript([{ sessionId: 'a-1' }, LINES.gemini.user('hello')]);
  const { close } = rig([sessionWith(10, { client: 'gemini', cwd: '/shop', transcript })]);
  expect((await close()).lines.at(-1)).toBe('  Resume it with: cd /shop && gemini --resume a-1');
});

test('a hosted conversation that is in doubt is not named for resuming', async () => {
  const path = join(tempFolder(), 'rollout-11111111-0000-0000-0000-000000000000.jsonl');
  const transcript = writeTranscript([LINES.codex.user('hello')], path);
  const served = { transcripts: [transcript], commands: [] };
  const { close } = rig([sessionWith(10, { client: 'codex', cwd: '/shop', transcript, served })]);
  expect((await close()).lines.at(-1)).toBe('  Resume it with: cd /shop && codex resume');
});

test('a conversation that its client does not save stops it, and by force no resuming is promised', async () => {
  const { close, gone } = rig([sessionWith(10, { sessionId: 'abc', isUnsaved: true })]);
  expect([(await close()).lines[0], gone()]).toEqual([expect.stringContaining('cannot be resumed. --force'), []]);
  expect([(await close({ force: true })).lines.at(-1), gone()]).toEqual([expect.stringContaining('For good'), [10]]);
});

test('a thread that cannot be saved stops it, unless forced', async () => {
  const { home, close, gone } = rig([sessionWith(10, talked())]);
  writeAtomically(home.threads, 'a file in the way');
  expect((await close({ handOver: true })).lines[0]).toContain('its thread cannot be saved');
  expect(gone()).toEqual([]);
  expect((await close({ handOver: true, force: true })).lines[2]).toContain('No thread was saved');
});

test('a signal that is forbidden, a survivor and a PID that is no session are each a failure', async () => {
  const sessions = [sessionWith(10, { below: [processWith(11, 10, 'mcp')], ...talked() })];
  const forbidden = rig(sessions, { facts: { 10: { on: { SIGTERM: blind } } } });
  expect(await forbidden.close({ handOver: true })).toMatchObject({
    isDone: false,
    lines: expect.arrayContaining([expect.stringContaining('sandbox')]),
  });
  expect(hasHandovers(forbidden.home)).toBe(false);
  const stuck = rig(sessions, { facts: { 11: { on: { SIGTERM() {}, SIGKILL() {} } } } });
  expect((await stuck.close()).lines.slice(0, 3)).toEqual([
    expect.stringMatching(/^Partly closed/),
    '  Ended: agent 10',
    expect.stringContaining('mcp 11: still there'),
  ]);
  expect(await stuck.close({}, 11)).toEqual({
    isDone: false,
    lines: [expect.stringContaining('11 is not an open agent session')],
  });
});

describe('a working session', () => {
  const openTurn = () => ({ status: undefined, transcript: writeTranscript([LINES.claude.user('go')]) });
  const unknown = { status: undefined, lastActiveAt: undefined };
  const having = (kind, fields) => ({ below: [processWith(11, 10, kind, fields)] });
  const openCodexTurn = () => writeTranscript([LINES.codex.line('event_msg', { type: 'task_started' })]);
  const served = (fields) => ({ ...unknown, client: 'codex', served: { transcripts: [], commands: [], ...fields } });
  const delegating = (line, minutesAgo) => {
    const folder = tempFolder();
    const path = join(folder, 's/subagents/workflows/w/agent-a.jsonl');
    writeAtomically(path, `${JSON.stringify(line)}\n`);
    utimesSync(path, 0, Date.now() / 1000 - minutesAgo * 60);
    return { transcript: join(folder, 's.jsonl') };
  };
  const noting = (...lines) => ({
    transcript: writeTranscript(lines.map((one) => LINES.claude.user('', { at: NOW, ...one }))),
  });
  const cron = (fields) => ({ toolUseResult: { id: 'a', humanSchedule: 'Daily', recurring: true, ...fields } });
  const wakeUp = (scheduledFor) => ({ toolUseResult: { scheduledFor } });
  const carried = { attachment: { type: 'session_cron_carry', tasks: [], otherArmed: [{ id: 'a', createdAt: NOW }] } };
  const socketMonitor = { message: { content: [{ name: 'Monitor', input: { ws: {}, timeout_ms: HOUR_MS } }] } };
  const deletion = { toolUseResult: { id: 'a' } };
  const SCHEDULED = 'it has a scheduled task to run';
  const tests = having('test', { tool: 'vitest' });

  test.each([
    ['busy by its own word', () => ({ status: 'busy' }), {}, 'it is in the middle of a turn'],
    ['with an open turn', openTurn, {}, 'it is in the middle of a turn'],
    ['active just now', () => ({ status: undefined, lastActiveAt: Date.now() }), {}, 'it is in the middle of a turn'],
    ['with tests running', () => tests, { 11: 0.05 }, 'vitest 11 is running in it'],
    ['with a script running in the background', () => having('other'), { 11: 1 }, 'other 11 is running in it'],
    [
      'with a status line being drawn',
      () => having('shell', { startedAt: Date.now() + HOUR_MS }),
      { 11: null },
      undefined,
    ],
    ['with an MCP server that spins', () => having('mcp'), { 11: 1 }, undefined],
    ['of unknown state, using CPU', () => unknown, { 10: 0.5 }, 'agent 10 is running in it'],
    ['waiting for an answer', () => ({ status: 'waiting' }), {}, 'it waits for an answer'],
    [
      'with a turn long silent',
      () => ({ ...openTurn(), lastActiveAt: NOW - HOUR_MS }),
      {},
      'it is in the middle of a turn',
    ],
    [
      'with a subagent in a long step',
      () => delegating(LINES.claude.user('go'), 10),
      {},
      'it is in the middle of a turn',
    ],
    ['with a subagent that has just written', () => delegating({}, 0), {}, 'it is in the middle of a turn'],
    ['with a subagent that was stopped', () => delegating(LINES.claude.user('go'), 40), {}, undefined],
    ['with a quiet download', () => having('other', { name: 'curl' }), {}, 'curl 11 is running in it'],
    [
      'with a commit just begun',
      () => having('other', { tool: 'git', startedAt: Date.now() }),
      {},
      'git 11 is running in it',
    ],
    [
      'with a quiet command under the shared server',
      () => served({ commands: [processWith(21, 20, 'other')] }),
      {},
      'other 21 is running in it',
    ],
    [
      'with an open turn under the shared server',
      () => served({ transcripts: [openCodexTurn()] }),
      {},
      'it is in the middle of a turn',
    ],
    [
      'with an open turn that may be its own',
      () => ({ ...unknown, possibleTranscripts: [openTurn().transcript] }),
      {},
      'it is in the middle of a turn',
    ],
    [
      'with an open turn in another transcript that it holds',
      () => ({ client: 'codex', status: undefined, lastActiveAt: 1, sideTranscripts: [openCodexTurn()] }),
      {},
      'it is in the middle of a turn',
    ],
    [
      'with a recurring task',
      () => noting(cron({ nextFireAt: 1 }), cron({ id: 'b', maxAgeMs: -HOUR_MS })),
      {},
      SCHEDULED,
    ],
    ['with a task that has expired', () => noting({ ...cron({ maxAgeMs: HOUR_MS }), at: 1000 }), {}, undefined],
    ['with a task that was deleted', () => noting(cron(), deletion), {}, undefined],
    ['with a single task to come', () => noting(cron({ recurring: false, nextFireAt: NOW + HOUR_MS })), {}, SCHEDULED],
    ['with a single task that has run', () => noting(cron({ recurring: false, nextFireAt: 1 })), {}, undefined],
    ['with a task from before /clear', () => noting(carried), {}, SCHEDULED],
    ['with such a task run', () => noting(carried, { taskId: 'a' }), {}, undefined],
    ['with a task that has run and recurs', () => noting(cron(), { taskId: 'a' }), {}, SCHEDULED],
    ['with such a task deleted', () => noting(carried, deletion), {}, undefined],
    ['with a monitor of a socket', () => noting({ ...socketMonitor, type: 'assistant' }), {}, SCHEDULED],
    ['with one that has timed out', () => noting({ ...socketMonitor, type: 'assistant', at: 1000 }), {}, undefined],
    ['with a wake-up to come', () => noting(wakeUp(1), wakeUp(NOW + HOUR_MS)), {}, SCHEDULED],
    ['with a wake-up cancelled', () => noting(wakeUp(NOW + HOUR_MS), wakeUp(0)), {}, undefined],
    ['idle but spinning', () => ({}), { 10: 1 }, undefined],
    ['of unknown state, at rest', () => unknown, {}, undefined],
  ])('%s', async (_, fields, shares, work) => {
    const { close, gone } = rig([sessionWith(10, fields())], { shares });
    expect((await close()).lines[0]).toContain(work ? `it is working: ${work}. --force` : 'Closed');
    expect(gone().includes(10)).toBe(!work);
    await close({ force: true });
    expect(gone()).toContain(10);
  });

  test('through an agent that it started', async () => {
    const { close } = rig([
      sessionWith(10, { below: [processWith(11, 10, 'agent')] }),
      sessionWith(11, { status: 'busy' }),
    ]);
    expect((await close()).lines[0]).toContain('an agent that it started (PID 11)');
  });
});

describe('who may close', () => {
  const sessions = [
    sessionWith(10),
    sessionWith(20, { below: [processWith(30, 20, 'agent')] }),
    sessionWith(30, { owner: 20 }),
  ];
  const agent = { caller: { isAgent: true, conduct: 'interactive', session: { pid: 20 } }, ancestors: [21, 20, 1] };

  test("an agent: what it started, but neither itself nor another's", async () => {
    const { close, gone } = rig(sessions, agent);
    expect((await close({}, 10)).lines[0]).toContain("an agent may not close another's session");
    expect((await close({}, 20)).lines[0]).toContain('this command runs under it');
    await close({}, 30);
    expect(gone()).toEqual([30]);
  });

  test("by policy another's too, but never by force", async () => {
    const { close } = rig(sessions, { ...agent, settings: { agentsMayClose: true } });
    expect((await close({ force: true })).lines[0]).toContain('only the person may use --force');
    expect((await close({ handOver: true })).lines[0]).toContain('only the person may use --hand-over');
    expect((await close()).isDone).toBe(true);
  });
});

test("--idle takes those known to be idle that long, never the caller's, and looks again before each", async () => {
  const idleFor = (hours) => ({ lastActiveAt: NOW - hours * HOUR_MS });
  const fields = [
    idleFor(1),
    idleFor(2),
    idleFor(9),
    { ...idleFor(9), status: 'busy' },
    { lastActiveAt: undefined },
    idleFor(9),
  ];
  const sessions = fields.map((each, index) => sessionWith(index + 10, each));
  const { context, close } = rig(sessions, { ancestors: [15] });
  expect(idleSessions(sessions, 2 * HOUR_MS, context, NOW)).toEqual([12, 11]);
  expect((await close({ idleMs: 2 * HOUR_MS })).lines[0]).toContain('it has not been idle for 2 h');
});

describe('the resume command', () => {
  test.each([
    ['claude', 'a-1', 'claude --resume a-1'],
    ['codex', 'a-1', 'codex resume a-1'],
    ['gemini', 'a-1', 'gemini --resume a-1'],
    ['gemini', undefined, 'gemini -i /resume'],
    ['claude', '--some-flag', 'claude --resume'],
    ['codex', 'a; echo b', 'codex resume'],
  ])('%s, %s', (client, sessionId, command) => {
    expect(resumeCommand({ client, sessionId })).toBe(command);
  });

  test.each(["it's $(echo x) & `y` 漢", "red\u001b[31m %s ' \\ é\n"])(
    'is one printable line that reaches the folder %j',
    (name) => {
      const cwd = join(tempFolder(), name);
      mkdirSync(cwd);
      const command = resumeCommand({ client: 'claude', cwd, sessionId: 'a' });
      expect(command).not.toMatch(/\p{Cc}/u);
      expect(execFileSync('sh', ['-c', `claude() { pwd; }; ${command}`], { encoding: 'utf8' })).toBe(`${cwd}\n`);
    },
  );
});
