import { mkdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { transcriptPath } from '../../src/clients/claude/sessions.ts';
import { GiB, HOUR_MS, MiB } from '../../src/core/units.ts';
import { lifeOf, readProcess } from '../../src/process/identity.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { writeStatus } from '../../src/store/light/status.ts';
import { tryLock } from '../../src/store/lock.ts';
import { needs, needsProgram } from '../support/needs.ts';
import { BIN, sandbox, tempFolder } from '../support/sandbox.ts';
import { startSession } from '../support/stand-in-session.ts';
import { LINES, writeTranscript } from '../support/transcripts.ts';
import { until } from '../support/until.ts';

// Whoever runs the tests may be an agent with other sessions beside it. So every test names its own PIDs, but for
// the one in a PID namespace of its own.
const ANYONE_MAY_CLOSE = 'sessions: { agentsMayClose: true }';

const isAlive = (pid) => readProcess(pid)?.zombie === false;

async function listing(box) {
  const { stdout } = await box.run(['sessions', '--json']);
  const { sessions, advice } = JSON.parse(stdout);
  return { advice, stdout, of: ({ pid }) => sessions.find((session) => session.pid === pid) };
}

test('lists each client with its tree, growth and MCP servers, and shows no command line', async () => {
  const box = sandbox();
  box.writeConfig('sessions: { heavyMcp: 1MiB, max: 1 }');
  const server = [process.execPath, '-e', 'setTimeout(() => {}, 100000)', 'token-hunter2'];
  const mcpServers = { search: { command: server[0], args: server.slice(1) } };
  writeFileSync(join(box.userHome, '.claude.json'), JSON.stringify({ mcpServers }));
  const open = (client) => startSession({ client, env: box.env, cwd: join(box.userHome, `${client}-shop`) });
  const [claude, codex, gemini] = await Promise.all(['claude', 'codex', 'gemini'].map(open));
  claude.setStatus('idle');
  const serverPid = await claude.run(server, { mcp: true });
  const watched = {
    pid: claude.pid,
    startedAt: readProcess(claude.pid).startedAt,
    growthBytesPerHour: GiB,
    bytes: GiB,
    cores: 0,
    branches: [],
  };
  writeStatus(box.home, { at: Date.now(), source: 'live', os: 'linux', charts: {}, alerts: [], sessions: [watched] });

  const { of, advice, stdout } = await listing(box);
  expect(of(claude)).toMatchObject({
    client: 'claude',
    project: 'claude-shop',
    status: 'idle',
    processCount: 2,
    growthBytesPerHour: GiB,
  });
  expect(of(claude).mcpServers).toMatchObject([{ pid: serverPid, name: 'search', isGlobal: true }]);
  expect(of(claude).memoryBytes).toBeGreaterThan(of(claude).mcpServers[0].memoryBytes + MiB);
  expect(of(codex)).toMatchObject({ client: 'codex', project: 'codex-shop', growthBytesPerHour: null });
  expect(of(gemini)).toMatchObject({ client: 'gemini', project: 'gemini-shop' });
  expect(advice.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['too-many', 'leak', 'global-mcp']));
  const text = (await box.run(['sessions'])).stdout;
  expect(text).toMatch(new RegExp(`${claude.pid} +claude +claude-shop .* search \\d+ MiB`));
  expect(text + stdout).not.toContain('hunter2');
});

test('close ends the idle session with its tree, spares its editor, and refuses the working one', async () => {
  const box = sandbox();
  box.writeConfig(ANYONE_MAY_CLOSE);
  const [idle, busy] = await Promise.all(['idle', 'busy'].map((status) => startSession({ env: box.env, status })));
  writeTranscript(
    [LINES.claude.user('Fix the cart')],
    transcriptPath(join(box.userHome, '.claude'), idle.cwd, idle.sessionId),
  );
  const mcpServers = { stubborn: { command: process.execPath, args: ['server'] } };
  writeFileSync(join(box.userHome, '.claude.json'), JSON.stringify({ mcpServers }));
  const stubborn = await idle.run(
    [process.execPath, '-e', 'process.on("SIGTERM", () => {}); setTimeout(() => {}, 100000)', 'server'],
    { mcp: true },
  );
  const vim = join(tempFolder(), 'vim');
  symlinkSync(process.execPath, vim);
  const editor = await idle.run([vim, '-e', 'setTimeout(() => {}, 100000)']);
  const pids = [busy.pid, idle.pid, stubborn, editor];

  const close = (...words) => box.run(['sessions', 'close', ...words.map(String)]);
  expect((await close(idle.pid, '--force', '--dry-run')).stdout).toContain('Would close');
  const refusal = await close(busy.pid, idle.pid);
  expect(refusal.stderr).toMatch(/it is working.*without its exit hooks/s);
  expect([refusal.exitCode, ...pids.map(isAlive)]).toEqual([77, true, true, true, true]);

  const { exitCode, stdout } = await close(idle.pid, '--force', '--hand-over');
  expect(stdout).toContain(`Resume it with: cd ${idle.cwd} && claude --resume ${idle.sessionId}`);
  expect([exitCode, ...pids.map(isAlive)]).toEqual([0, true, false, false, true]);

  // With continuity off and the light GREEN, the shell entry must still see that a thread waits.
  box.publish();
  const input = JSON.stringify({ session_id: 'next', cwd: idle.cwd, source: 'startup' });
  const start = () =>
    execa(join(BIN, '../../hooks/mac-pressure-hook'), ['--client', 'claude', '--event', 'SessionStart'], {
      env: box.env,
      input,
    });
  expect((await start()).stdout).toContain('Fix the cart');
  expect((await start()).stdout).toBe('');
});

test('closing a Codex session saves its thread from the shared server, and leaves that running', async () => {
  const box = sandbox();
  box.writeConfig(ANYONE_MAY_CLOSE);
  const terminal = await startSession({ client: 'codex', env: box.env });
  const { line, user } = LINES.codex;
  const ids = ['1', '2'].map((digit) => `${digit.repeat(8)}-0000-0000-0000-000000000000`);
  const headers = [{ cwd: terminal.cwd }, { cwd: terminal.cwd, source: { subagent: {} } }];
  const transcripts = headers.map((header, index) => {
    const lines = [line('session_meta', header), user('hello'), line('event_msg', { type: 'task_complete' })];
    const path = writeTranscript(lines, join(box.userHome, `.codex/sessions/day/rollout-${ids[index]}.jsonl`));
    utimesSync(path, new Date(), new Date(Date.now() + 5000 + index * 1000));
    return path;
  });
  const codex = join(tempFolder(), 'codex');
  symlinkSync(process.execPath, codex);
  const script = `for (const path of ${JSON.stringify(transcripts)}) require('fs').openSync(path, 'a');`;
  writeFileSync(join(terminal.cwd, 'app-server'), `${script} setTimeout(() => {}, 100000);`);
  const server = { pid: await terminal.run([codex, 'app-server', '--managed-daemon']) };
  await until('the thread', async () =>
    (await box.run(['sessions', 'close', `${terminal.pid}`, '--dry-run'])).stdout.includes(ids[0]),
  );
  expect((await listing(box)).of(terminal).processCount).toBe(1);

  const { stdout } = await box.run(['sessions', 'close', `${terminal.pid}`, `${server.pid}`, '--hand-over']);
  expect(stdout).toMatch(new RegExp(`^Closed Codex session.*Thread saved.*codex resume ${ids[0]}$`, 's'));
  expect([isAlive(terminal.pid), isAlive(server.pid)]).toEqual([false, true]);
});

test("an agent closes another's session only by policy, and never its own", async () => {
  const box = sandbox();
  const [agent, other] = await Promise.all([1, 2].map(() => startSession({ env: box.env, status: 'idle' })));
  const { instanceId } = readProcess(other.pid);
  const close = ({ pid }) => agent.exec([BIN, 'sessions', 'close', `${pid}`]);
  expect(await close(other)).toMatchObject({
    exitCode: 77,
    stderr: expect.stringContaining("may not close another's"),
  });
  box.writeConfig(ANYONE_MAY_CLOSE);
  expect(await close(agent)).toMatchObject({ exitCode: 77, stderr: expect.stringContaining('runs under it') });
  expect((await close(other)).exitCode).toBe(0);
  expect([lifeOf(instanceId), isAlive(agent.pid)]).toEqual(['gone', true]);
});

async function needsPidNamespace(context) {
  if (process.platform !== 'linux') context.skip('needs Linux PID namespaces');
  const flags = [process.getuid() === 0 ? '-pf' : '-rpf', '--mount-proc', '--kill-child'];
  const unshare = needsProgram(context, 'unshare');
  const inNamespace = (words, options) => execa(unshare, [...flags, ...words], { reject: false, ...options });
  needs(context, (await inNamespace(['true'])).exitCode === 0, 'permission to make a PID namespace');
  return inNamespace;
}

test.for([
  ["an agent's sandbox", (box) => ({ ...box.env, CODEX_THREAD_ID: 'a' })],
  [
    'one that the monitor is outside of',
    (box) => {
      tryLock(box.home.monitorLock);
      box.publish({ expiresAt: Date.now() + HOUR_MS });
      return box.env;
    },
  ],
])('in %s the sessions are unknown, not none', async ([, prepare], context) => {
  const inNamespace = await needsPidNamespace(context);
  const env = prepare(sandbox());
  const run = (...words) => inNamespace(['sh', '-c', '"$@"; exit $?', 'sh', BIN, 'sessions', ...words], { env });
  const unseen = { exitCode: 77, stderr: expect.stringMatching(/^mac-pressure: .*cannot be seen from here.*$/) };
  for (const words of [[], ['close', '10'], ['close', '--idle', '1h']])
    expect(await run(...words)).toMatchObject({ ...unseen, stdout: '' });
  const json = await run('--json');
  expect([json, JSON.parse(json.stdout)]).toMatchObject([unseen, { sessions: null, memoryBytes: null }]);
});

test('--idle closes the idle sessions of a person, in a PID namespace that holds no others', async (context) => {
  const inNamespace = await needsPidNamespace(context);
  const box = sandbox();
  mkdirSync(join(box.userHome, '.claude/sessions'), { recursive: true });
  writeAtomically(
    join(box.userHome, 'claude'),
    `const { pid, argv: [, , status] } = process;
    const entry = { pid, status, cwd: '/' + status, startedAt: Date.now(), statusUpdatedAt: Date.now() };
    require('fs').writeFileSync('.claude/sessions/' + pid + '.json', JSON.stringify(entry));
    setTimeout(() => {}, 100000);`,
  );
  const script = `[ $$ = 1 ] || exit 1
    for status in idle busy; do "$1" ./claude $status & until [ -s .claude/sessions/$!.json ]; do sleep 0.1; done; done
    "$2" sessions close --idle 1h && sleep 1 && "$2" sessions close --idle 1s && "$2" sessions`;
  const { exitCode, stdout } = await inNamespace(['sh', '-c', script, 'sh', process.execPath, BIN], {
    cwd: box.userHome,
    env: box.env,
  });
  expect(stdout).toMatch(
    /^No session has been idle for 60 min\.\nClosed Claude Code session \d+ \(idle\).* busy .*\n1 session,/s,
  );
  expect(exitCode).toBe(0);
});

test.each([[[]], [['abc']], [['--idle', '2']]])('close %j is a usage error', async (words) => {
  expect((await sandbox().run(['sessions', 'close', ...words])).exitCode).toBe(64);
});
