import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  hasHandovers,
  readThreads,
  threadPath,
  threadsFolder,
  writeThread,
} from '../../../src/agents/continuity/store.ts';
import { closeSession } from '../../../src/agents/sessions/close.ts';
import { closerOf } from '../../../src/agents/sessions/close-context.ts';
import { idleSessions } from '../../../src/agents/sessions/close-many.ts';
import { resumeCommand } from '../../../src/agents/sessions/resume.ts';
import { readEvents } from '../../../src/host/event-log.ts';
import { writeAtomically } from '../../../src/host/files.ts';
import { configSchema } from '../../../src/model/config/schema.ts';
import { HOUR_MS } from '../../../src/model/units.ts';
import { sandbox, tempFolder } from '../../support/sandbox.ts';
import { LINES, writeTranscript } from '../../support/transcripts.ts';
import { NOW, processWith, sessionWith } from './builders.ts';

const PERSON = { isAgent: false, ancestors: [] };
const talked = () => ({ cwd: '/my shop', sessionId: 'abc', transcript: writeTranscript([LINES.claude.user('hello')]) });

/** Nothing here is a real process: the scan and the kill are stand-ins. */
function rig(sessions, { closer = PERSON, settings = {}, shares = {}, outcomes = {} } = {}) {
  const { home } = sandbox();
  const signalled = [];
  const context = {
    home,
    closer,
    config: configSchema.parse({ sessions: settings }),
    list: async () => sessions,
    sampleCpu: async (processes) => new Map(processes.map(({ pid }) => [pid, shares[pid] ?? 0])),
    async terminate(targets, { dryRun }) {
      if (!dryRun) signalled.push(...targets.map(({ pid }) => pid));
      return targets.map((target) => ({
        target,
        outcome: outcomes[target.pid] ?? (dryRun ? 'would-end' : 'terminated'),
      }));
    },
  };
  return { home, context, signalled, close: (options = {}, pid = 10) => closeSession(pid, context, options) };
}

test('saves the thread with continuity off, ends the tree, and says how to go on', async () => {
  const below = [processWith(11, 10, 'mcp'), processWith(12, 10, 'editor')];
  const { home, close, signalled } = rig([sessionWith(10, { below, ...talked() })]);
  const { isDone, lines } = await close();
  const [thread] = readThreads(home);
  expect(lines).toEqual([
    'Closed Claude Code session 10 (shop): 2 processes, 200 MiB.',
    '  Spared: editor 12 (editor), with all below it',
    `  Thread saved for the next session in that folder: ${threadPath(home, thread)}`,
    "  Resume it with: cd '/my shop' && claude --resume abc",
  ]);
  expect([isDone, signalled, thread.messages[0].text, hasHandovers(home)]).toEqual([true, [10, 11], 'hello', true]);
  expect(readEvents(home)).toMatchObject([{ type: 'session-closed', pid: 10, byAgent: false }]);
});

test('a dry run changes nothing', async () => {
  const { home, close, signalled } = rig([sessionWith(10, talked())]);
  expect((await close({ dryRun: true })).lines[0]).toBe(
    'Would close Claude Code session 10 (shop): 1 process, 100 MiB.',
  );
  expect([signalled, readThreads(home), readEvents(home)]).toEqual([[], [], []]);
});

test("where the scan knows no id, the session's own hooks supply it, and not those of one that it started", async () => {
  const { home, close } = rig([
    sessionWith(10, { client: 'codex', below: [processWith(11, 10, 'agent')] }),
    sessionWith(11, { client: 'codex' }),
  ]);
  const transcriptPath = writeTranscript([LINES.codex.user('hello')]);
  for (const [savedAt, holder] of ['b-n-10-1', 'b-n-99-1', 'b-n-11-1'].entries()) {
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

test('a thread that cannot be saved stops it, unless forced', async () => {
  const { home, close, signalled } = rig([sessionWith(10, talked())]);
  writeAtomically(threadsFolder(home), 'a file in the way');
  expect((await close()).lines[0]).toContain('its thread cannot be saved');
  expect(signalled).toEqual([]);
  expect((await close({ force: true })).lines[1]).toContain('No thread was saved');
});

test('a signal that is forbidden, a survivor and a PID that is no session are each a failure', async () => {
  const sessions = [sessionWith(10, { below: [processWith(11, 10, 'mcp')], ...talked() })];
  const forbidden = rig(sessions, { outcomes: { 10: 'forbidden' } });
  expect(await forbidden.close()).toEqual({ isDone: false, lines: [expect.stringContaining('sandbox')] });
  expect(hasHandovers(forbidden.home)).toBe(false);
  const stuck = rig(sessions, { outcomes: { 11: 'survived' } });
  expect((await stuck.close()).lines.slice(0, 2)).toEqual([
    expect.stringMatching(/^Partly closed/),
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
  const tests = having('test', { tool: 'vitest' });

  test.each([
    ['busy by its own word', () => ({ status: 'busy' }), {}, 'it is in the middle of a turn'],
    ['with an open turn', openTurn, {}, 'it is in the middle of a turn'],
    ['active just now', () => ({ status: undefined, lastActiveAt: Date.now() }), {}, 'it is in the middle of a turn'],
    ['with tests running', () => tests, { 11: 0.05 }, 'vitest (PID 11) is running in it'],
    ['with a script running in the background', () => having('other'), { 11: 1 }, 'other (PID 11) is running in it'],
    [
      'with a status line being drawn',
      () => having('shell', { startedAt: Date.now() + HOUR_MS }),
      { 11: 1 },
      undefined,
    ],
    ['with an MCP server that spins', () => having('mcp'), { 11: 1 }, undefined],
    ['of unknown state, using CPU', () => unknown, { 10: 0.5 }, 'agent (PID 10) is running in it'],
    ['waiting for an answer', () => ({ status: 'waiting' }), {}, undefined],
    ['with a turn long silent', () => ({ ...openTurn(), lastActiveAt: NOW - HOUR_MS }), {}, undefined],
    ['with a test watcher at rest', () => tests, { 11: 0.04 }, undefined],
    ['idle but spinning', () => ({}), { 10: 1 }, undefined],
    ['of unknown state, at rest', () => unknown, {}, undefined],
  ])('%s', async (_, fields, shares, work) => {
    const { close, signalled } = rig([sessionWith(10, fields())], { shares });
    expect((await close()).lines[0]).toContain(work ? `it is working: ${work}. --force` : 'Closed');
    expect(signalled.includes(10)).toBe(!work);
    expect((await close({ force: true })).isDone).toBe(true);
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
  const sessions = [sessionWith(10), sessionWith(20, { below: [processWith(30, 20, 'agent')] }), sessionWith(30)];
  const closer = closerOf([21, 20, 1], sessions, {});

  test("an agent: what it started, but neither itself nor another's", async () => {
    const { close, signalled } = rig(sessions, { closer });
    expect((await close({}, 10)).lines[0]).toContain("an agent may not close another's session");
    expect((await close({}, 20)).lines[0]).toContain('this command runs under it');
    await close({}, 30);
    expect(signalled).toEqual([30]);
  });

  test("by policy another's too, but never by force", async () => {
    const { close } = rig(sessions, { closer, settings: { agentsMayClose: true } });
    expect((await close({ force: true })).lines[0]).toContain('only the person may use --force');
    expect((await close()).isDone).toBe(true);
  });

  test('an agent is known by its environment when its session is not above it', () => {
    const isAgent = (env) => closerOf([1], sessions, env).isAgent;
    expect(
      [{}, { CLAUDECODE: '1' }, { CODEX_THREAD_ID: 'x' }, { MAC_PRESSURE_MODE: 'autonomous' }].map(isAgent),
    ).toEqual([false, true, true, true]);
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
  const { context, close } = rig(sessions, { closer: { ...PERSON, ancestors: [15] } });
  expect(idleSessions(sessions, 2 * HOUR_MS, context, NOW)).toEqual([12, 11]);
  expect((await close({ idleMs: 2 * HOUR_MS })).lines[0]).toContain('it has not been idle for 2 h');
});

describe('the resume command', () => {
  test.each([
    ['claude', 'a-1', 'claude --resume a-1'],
    ['codex', 'a-1', 'codex resume a-1'],
    ['gemini', 'a-1', 'gemini --resume a-1'],
    ['gemini', undefined, 'gemini --resume latest'],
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
