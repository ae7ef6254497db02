import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scanProcesses } from '../../src/sessions/one-off-scan.ts';
import { describeSession } from '../../src/sessions/scanned-session.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { probing, STAND_INS } from '../support/probing.ts';
import { tempFolder } from '../support/sandbox.ts';

function writeAt(path, at, content = '') {
  writeAtomically(path, typeof content === 'string' ? content : JSON.stringify(content));
  utimesSync(path, at / 1000, at / 1000);
  return path;
}

describe.each(STAND_INS)('on %s', (_os, standIn) => {
  const scanOf = async (machine) => await scanProcesses(machine.home, machine.platform().processes);
  const detailsOf = async (machine) => (await scanOf(machine)).details;

  test("Claude Code's registry tells when it last worked, unless an earlier session left it", async () => {
    const machine = probing(standIn);
    const pid = machine.start(1, ['claude'], { cwd: '/work/my "shop"' });
    const startedAt = machine.now();
    const register = (fields) =>
      writeAt(join(machine.userHome, `.claude/sessions/${pid}.json`), 0, {
        pid,
        startedAt,
        sessionId: 's1',
        cwd: '/work/my "shop"',
        ...fields,
      });
    const transcript = writeAt(join(machine.userHome, '.claude/projects/-work-my--shop-/s1.jsonl'), startedAt + 7000);
    const session = async () => (await machine.scan()).sessions[0];

    register({ status: 'idle', statusUpdatedAt: startedAt + 3000 });
    expect(await session()).toEqual({
      pid,
      client: 'claude',
      project: 'my _shop_',
      lastActiveAt: startedAt + 3000,
      status: 'idle',
    });
    expect(await detailsOf(machine)).toMatchObject([
      { pid, cwd: '/work/my "shop"', sessionId: 's1', status: 'idle', transcript },
    ]);
    register({ status: 'busy', statusUpdatedAt: startedAt + 3000 });
    expect((await session()).lastActiveAt).toBe(machine.now());
    register({ status: 'waiting' });
    expect((await session()).status).toBe('waiting');
    register({});
    expect((await session()).lastActiveAt).toBe(startedAt + 7000);
    register({ status: 'busy', startedAt: startedAt - 60_000 });
    expect((await session()).lastActiveAt).toBeUndefined();
    register({ kind: 'bg', jobId: 'j1' });
    expect((await detailsOf(machine))[0].backgroundStop).toMatchObject({ command: 'claude', args: ['stop', 'j1'] });
    register({ cwd: '/elsewhere', promptedAt: startedAt });
    expect((await detailsOf(machine))[0]).toMatchObject({ transcript, isUnsaved: undefined });
    register({ sessionId: 's2', promptedAt: startedAt });
    expect((await detailsOf(machine))[0].isUnsaved).toBe(true);
    register({ sessionId: '../s1' });
    expect((await detailsOf(machine))[0].sessionId).toBeUndefined();
  });

  test('Codex is known by the transcript that it holds open', async () => {
    const machine = probing(standIn);
    const sessionId = '01234567-89ab-cdef-0123-456789abcdef';
    const pid = machine.start(1, ['node', '/usr/local/bin/codex'], { cwd: '/work/shop' });
    const at = machine.now() + 4000;
    const transcript = writeAt(
      join(machine.userHome, `.codex/sessions/2026/01/01/rollout-2026-01-01T01-00-00-${sessionId}.jsonl`),
      at,
    );
    machine.start(pid, ['/x/codex'], { pgid: pid, files: [{ path: transcript }] });
    expect((await machine.scan()).sessions).toEqual([{ pid, client: 'codex', project: 'shop', lastActiveAt: at }]);
    expect(await detailsOf(machine)).toMatchObject([{ sessionId, transcript }]);
  });

  test("of Codex's open transcripts, its own is the last written that is no subagent's", async () => {
    const machine = probing(standIn);
    const [cleared, current, subagent] = ['cli', 'cli', { subagent: {} }].map((source, n) =>
      writeAt(join(machine.userHome, `.codex/sessions/1/rollout-${n}.jsonl`), machine.now() + 1000 * n, { source }),
    );
    machine.start(1, ['/x/codex'], { files: [cleared, current, subagent].map((path) => ({ path })) });
    expect(await detailsOf(machine)).toMatchObject([{ transcript: current, sideTranscripts: [cleared, subagent] }]);
  });

  test("Gemini's transcript is named only while no other session shares its folder", async () => {
    const machine = probing(standIn);
    const gemini = () => machine.start(1, ['node', '/usr/local/bin/gemini'], { cwd: '/work/shop' });
    gemini();
    const at = machine.now() + 4000;
    writeAt(join(machine.userHome, '.gemini/projects.json'), 0, { projects: { '/work/shop': 'shop-1' } });
    const transcript = writeAt(join(machine.userHome, '.gemini/tmp/shop-1/chats/session-1-abcd.jsonl'), at);
    expect((await machine.scan()).sessions[0].lastActiveAt).toBe(at);
    expect(await detailsOf(machine)).toMatchObject([{ transcript }]);
    gemini();
    expect(await detailsOf(machine)).toMatchObject([
      { transcript: undefined, possibleTranscripts: [transcript] },
      { transcript: undefined },
    ]);
  });

  test('MCP servers are named after the setting that started them', async () => {
    const machine = probing(standIn);
    const cwd = tempFolder();
    writeAt(join(machine.userHome, '.claude.json'), 0, {
      mcpServers: {
        browser: { command: 'npx', args: ['-y', '@playwright/mcp@latest', '--key', 'hunter2'] },
        web: { url: 'x' },
        bad: null,
      },
      projects: { [cwd]: { mcpServers: { 'my\ndb': { command: 'node', args: ['db.js'] } } } },
    });
    writeAt(join(cwd, '.mcp.json'), 0, { mcpServers: { docs: { command: 'node', args: ['docs.js'] } } });
    writeAt(
      join(machine.userHome, '.codex/config.toml'),
      0,
      '[mcp_servers.git]\ncommand = "uvx"\nargs = ["mcp-server-git"]\n',
    );
    writeAt(
      join(machine.userHome, '.gemini/settings.json'),
      0,
      '{ // mine\n"mcpServers": { "notes": { "command": "notesd" } } }',
    );
    const [claude, codex, gemini] = ['claude', 'codex', 'gemini'].map((client) => machine.start(1, [client], { cwd }));
    const serve = (session, command) => machine.start(session, command.split(' '), { pgid: session });
    const browser = serve(claude, 'npm exec @playwright/mcp@latest --key hunter2');
    serve(serve(browser, 'sh -c x'), 'node /x/.bin/playwright-mcp');
    const [db, docs, unknown] = ['node db.js', 'node docs.js', 'node plugin.js'].map((command) =>
      serve(claude, command),
    );
    const [git, notes] = [serve(codex, 'uv tool uvx mcp-server-git'), serve(gemini, '/usr/bin/notesd')];
    expect([...(await scanOf(machine)).mcpServers.values()]).toMatchObject([
      [
        { pid: browser, name: 'browser', isGlobal: true },
        { pid: db, name: 'my_db', isGlobal: false },
        { pid: docs, name: 'docs', isGlobal: false },
        { pid: unknown, name: 'node', isGlobal: false },
      ],
      [{ pid: git, name: 'git', isGlobal: true }],
      [{ pid: notes, name: 'notes', isGlobal: true }],
    ]);
  });
});

test("a terminal's input and output count as activity, but never from before the start or after now", () => {
  const terminal = writeAt(join(tempFolder(), 'tty'), 0);
  const session = { pid: 7, client: 'codex', startedAt: 10_000, tokens: [] };
  const activeAt = (input, output) => {
    utimesSync(terminal, input, output);
    return describeSession(session, { terminal, openTranscripts: [] }, 60_000).lastActiveAt;
  };
  expect([activeAt(20, 15), activeAt(20, 30), activeAt(1, 1), activeAt(99, 1)]).toEqual([
    20_000, 30_000, 10_000, 60_000,
  ]);
});
