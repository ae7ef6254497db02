import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tokenOf } from '../../../src/core/session.ts';
import { Signals } from '../../../src/signals/signals.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { probing, STAND_INS } from '../../support/probing.ts';
import { standInLinux } from '../../support/stand-in-linux.ts';

const claudeMarks = (pid) => ({
  env: { CLAUDECODE: '1', CLAUDE_PID: String(pid), CLAUDE_CODE_SESSION_ID: `id-${pid}` },
});
const JOB = ['/usr/local/bin/python3', 'job.py'];
const SHELL = ['/bin/bash', '-c', 'x'];
const MONITOR = ['/usr/local/bin/node', '/opt/mac-pressure/dist/main.js', 'start'];

describe.each(STAND_INS)('on %s', (_os, standIn) => {
  function withClaude(options = {}) {
    const machine = probing(standIn, options);
    const claude = machine.start(1, ['/usr/local/bin/claude'], { cwd: '/work/shop' });
    return {
      machine,
      claude,
      command: (argv, more = {}) => machine.start(claude, argv, { ...claudeMarks(claude), ...more }),
    };
  }

  test('a session owns what descends from it, and nothing else', async () => {
    const { machine, claude, command } = withClaude();
    const job = machine.start(command(SHELL), JOB);
    const unrelated = machine.start(1, JOB);
    const { of, sessions } = await machine.scan();
    expect([of(job).owner, of(unrelated).owner, of(claude).owner]).toEqual([claude, undefined, undefined]);
    expect(sessions).toEqual([{ pid: claude, client: 'claude', project: 'shop' }]);
  });

  test('ancestry that was seen survives orphaning, the session, and a restart of the monitor', async () => {
    const { machine, claude } = withClaude();
    const runner = machine.start(claude, ['/usr/local/bin/pytest']);
    const worker = machine.start(runner, JOB);
    await machine.scan();
    machine.end(runner);
    machine.end(claude);
    expect((await machine.scan()).of(worker)).toMatchObject({ ppid: 1, owner: claude, kind: 'test', tool: 'pytest' });
    machine.restartProbe();
    const child = machine.start(worker, JOB);
    const { of, sessions } = await machine.scan();
    expect(sessions).toEqual([]);
    for (const pid of [worker, child]) expect(of(pid)).toMatchObject({ owner: claude, kind: 'test', tool: 'pytest' });
  });

  test('a process that takes an owned one’s PID is not owned, also after a restart', async () => {
    const { machine, command } = withClaude();
    const [first, second] = [command(JOB), command(JOB)];
    await machine.scan();
    for (const pid of [first, second]) {
      machine.end(pid);
      machine.start(1, JOB, { pid });
      if (pid === second) machine.restartProbe();
      expect((await machine.scan()).of(pid).owner).toBeUndefined();
    }
  });

  test('a new session with an ended one’s PID never gets its leftovers', async () => {
    const { machine, claude, command } = withClaude();
    const leftover = command(JOB);
    await machine.scan();
    machine.end(claude);
    machine.start(1, ['/usr/local/bin/claude'], { pid: claude });
    const late = machine.start(leftover, JOB);
    const { of } = await machine.scan();
    expect(of(leftover).owner).toBe(claude);
    expect(of(claude).startedAt).toBeGreaterThan(of(leftover).startedAt);
    expect(of(late).owner).toBeUndefined();
  });

  test('an orphan that was never seen with its parent goes by its mark, under init or a subreaper', async () => {
    const { machine, claude } = withClaude();
    const subreaper = machine.start(1, ['/usr/lib/systemd/systemd', '--user']);
    const orphans = [1, subreaper].map((ppid) => machine.start(ppid, JOB, claudeMarks(claude)));
    const ofUnseen = machine.start(1, JOB, claudeMarks(77));
    const { of } = await machine.scan();
    expect([...orphans, ofUnseen].map((pid) => of(pid).owner)).toEqual([claude, claude, 77]);
  });

  test('a mark that names a living process which is no known client gives no owner', async () => {
    const machine = probing(standIn);
    const unknown = machine.start(1, ['/opt/wrapper']);
    const job = machine.start(unknown, JOB, claudeMarks(unknown));
    expect((await machine.scan()).of(job).owner).toBeUndefined();
  });

  test('a mark in the arguments is no mark', async () => {
    const machine = probing(standIn);
    const job = machine.start(1, [...JOB, 'CLAUDECODE=1', 'CLAUDE_PID=77']);
    expect((await machine.scan()).of(job).owner).toBeUndefined();
  });

  test.each([
    ['terminal', ['/usr/local/bin/tmux', 'new']],
    ['editor', ['/usr/local/bin/code', '.']],
    ['system', MONITOR],
    ['browser', ['/usr/local/bin/firefox']],
    ['vm', ['/usr/local/bin/qemu-system-x86_64']],
  ])('a %s that a session started, and all below it, has no owner, even once orphaned', async (kind, argv) => {
    const { machine, claude, command } = withClaude();
    const host = command(argv);
    const shell = machine.start(host, SHELL);
    const job = machine.start(shell, JOB);
    const owners = ({ of }) => [host, job].map((pid) => of(pid).owner);
    const first = await machine.scan();
    expect(first.of(host).kind).toBe(kind);
    expect(owners(first)).toEqual([undefined, undefined]);
    machine.end(claude);
    machine.end(shell);
    expect(owners(await machine.scan())).toEqual([undefined, undefined]);
    machine.restartProbe();
    expect(owners(await machine.scan())).toEqual([undefined, undefined]);
  });

  test.each(['seen', 'unseen'])(
    'an orphan from inside a multiplexer is not its starter’s, whose session was %s',
    async (how) => {
      const { machine, claude } = withClaude();
      if (how === 'seen') await machine.scan();
      machine.end(claude);
      const { env } = claudeMarks(claude);
      machine.start(1, JOB, claudeMarks(77));
      machine.start(1, ['/usr/local/bin/tmux'], { env, name: 'tmux: server' });
      const fromPane = machine.start(1, JOB, { env: { ...env, TMUX: '/tmp/tmux-501/default,9,0' } });
      const fromSession = machine.start(1, JOB, { env });
      const { of } = await machine.scan();
      expect([of(fromPane).owner, of(fromSession).owner]).toEqual([undefined, claude]);
    },
  );

  test('a session inside a multiplexer owns its work and its orphans', async () => {
    const machine = probing(standIn);
    const env = { TMUX: '/tmp/tmux-501/default,9,0' };
    const claude = machine.start(machine.start(1, ['/usr/local/bin/tmux']), ['/usr/local/bin/claude'], { env });
    const jobs = [claude, 1].map((ppid) => machine.start(ppid, JOB, { env: { ...env, ...claudeMarks(claude).env } }));
    const { of } = await machine.scan();
    expect(jobs.map((pid) => of(pid).owner)).toEqual([claude, claude]);
  });

  test('a launcher and its client are one session; a client that a command starts is another, and is nearer', async () => {
    const { machine, claude, command } = withClaude();
    const launcher = command(['/usr/local/bin/node', '/usr/local/bin/codex']);
    const inner = machine.start(launcher, ['/x/vendor/codex'], { pgid: launcher });
    const marks = { env: { ...claudeMarks(claude).env, CODEX_THREAD_ID: 't1' } };
    const job = machine.start(inner, JOB, marks);
    const orphan = machine.start(1, JOB, marks);
    const nested = machine.start(inner, ['/x/vendor/codex'], marks);
    const { of, sessions } = await machine.scan();
    expect(sessions.map(({ pid }) => pid).sort()).toEqual([claude, launcher, nested]);
    expect(of(launcher)).toMatchObject({ kind: 'agent', owner: claude });
    expect(of(inner)).toMatchObject({ kind: 'agent', owner: launcher });
    expect([job, orphan, nested].map((pid) => of(pid).owner)).toEqual([launcher, launcher, launcher]);
  });

  test.each([
    ['a terminal', ['/x/codex', 'app-server', '--listen', 'unix://', '--managed-daemon']],
    ['an editor', ['/x/codex', '-c', 'features.x=true', 'app-server']],
  ])('Codex’s server for %s is no session, and each command is its own thread’s', async (_, argv) => {
    const machine = probing(standIn);
    const terminal = machine.start(1, ['/x/codex'], { cwd: '/work/shop' });
    const server = machine.start(terminal, argv);
    const inThread = (id) => ({ cwd: `/work/${id}`, env: { CODEX_SESSION_ID: id } });
    const [shop, blog] = ['shop', 'blog'].map((id) => machine.start(server, JOB, inThread(id)));
    const belowShell = machine.start(machine.start(server, SHELL, inThread('shop')), JOB);
    const orphan = machine.start(1, JOB, inThread('docs'));
    const unmarked = machine.start(server, JOB);
    for (const _restart of [false, true]) {
      const { of, sessions } = await machine.scan();
      expect(of(server)).toMatchObject({ kind: 'host', owner: undefined });
      expect([shop, blog, belowShell, orphan, unmarked].map((pid) => [of(pid).owner, of(pid).thread])).toEqual(
        [...['shop', 'blog', 'shop', 'docs'].map(tokenOf), undefined].map((thread) => [server, thread]),
      );
      expect(sessions.map(({ pid, project }) => `${pid} ${project}`).sort()).toEqual([
        `${terminal} shop`,
        `${server} blog`,
        `${server} docs`,
        `${server} shop`,
      ]);
      machine.restartProbe();
    }
  });

  test('of Claude Code’s background processes, only a claimed spare is a session, and nobody’s work', async () => {
    const { machine, claude, command } = withClaude();
    const daemon = command(['/usr/local/bin/claude', 'daemon', 'run']);
    const retitled = (ppid, title) => machine.start(ppid, [`claude ${title}`], { executable: '/usr/local/bin/claude' });
    const hosts = [1, 2].map(() => retitled(daemon, 'bg-pty-host'));
    const [claimed, idle] = hosts.map((host) => retitled(host, 'bg-spare'));
    const entry = { pid: claimed, kind: 'bg', cwd: '/work/blog', startedAt: machine.now() };
    writeAtomically(join(machine.userHome, '.claude/sessions', `${claimed}.json`), JSON.stringify(entry));
    const job = machine.start(claimed, JOB, claudeMarks(claimed));
    const { of, sessions } = await machine.scan();
    expect(sessions.map(({ pid }) => pid).sort()).toEqual([claude, claimed]);
    expect([daemon, ...hosts, idle].map((pid) => of(pid).kind)).toEqual(Array(4).fill('host'));
    expect([of(claimed).owner, of(job).owner]).toEqual([undefined, claimed]);
  });

  test('a living session’s command stays its own in the folder of one that has ended, under a hidden shell', async () => {
    const machine = probing(standIn);
    const gemini = (cwd) => machine.start(1, ['/usr/local/bin/node', '/usr/local/bin/gemini'], { cwd });
    const [living, ended] = ['/work/shop', '/work/blog'].map(gemini);
    await machine.scan();
    const job = machine.start(machine.start(living, SHELL, { env: { GEMINI_CLI: '1' } }), JOB, { cwd: '/work/blog' });
    machine.end(ended);
    expect((await machine.scan()).of(job).owner).toBe(living);
  });

  test('Codex’s retitled command does not pass for an MCP server', async () => {
    const machine = probing(standIn);
    const fields = { executable: '/usr/local/bin/node', isRetitled: true, env: { CODEX_THREAD_ID: 't' } };
    const server = machine.start(machine.start(1, ['/x/codex']), ['npm run dev'], fields);
    expect((await machine.scan()).of(server).kind).toBe('server');
  });

  test('what was started to outlive its session is detached, with all that it starts', async () => {
    const { machine, claude, command } = withClaude();
    const tests = (fields) => command(['/usr/local/bin/node', '/x/node_modules/.bin/vitest'], fields);
    const nohup = tests({ env: { ...claudeMarks(claude).env, _: '/usr/bin/nohup' } });
    const worker = machine.start(nohup, JOB, { env: { _: '' } });
    const setsid = tests({ env: { ...claudeMarks(claude).env, _: '/usr/bin/setsid' } });
    const logged = tests({ output: '/work/shop/tests.log' });
    const plain = tests({ output: '/tmp/claude-501/shop/1/tasks/a.output' });
    const reported = command([...JEST, '--json', '--outputFile=results.json']);
    await machine.scan();
    machine.end(claude);
    machine.end(nohup);
    machine.restartProbe();
    const { of } = await machine.scan();
    expect([worker, setsid, logged, plain].map((pid) => of(pid).detached)).toEqual([true, true, true, undefined]);
    expect(of(reported).detached).toBe(true);
  });

  const JEST = ['/usr/local/bin/node', '/x/node_modules/.bin/jest'];

  test.for([
    [{ _: '/usr/bin/nice' }, true],
    [{ _: '/bin/sh' }, true],
    [{ _: '/usr/bin/make' }, true],
    [{}, true],
    [{ _: '/opt/bin/npm', npm_lifecycle_script: 'nohup jest' }, true],
    [{ _: '/opt/bin/npm', npm_lifecycle_script: './later.sh' }, true],
    [{ _: '/opt/bin/npm', npm_lifecycle_script: 'CI=1 jest --ci' }, undefined],
    [{ _: '/opt/bin/npx', npm_lifecycle_script: '"jest"' }, undefined],
    [{ _: '/opt/bin/npx', npm_lifecycle_script: 'mocha' }, true],
    [{ _: '/usr/bin/nice', npm_lifecycle_script: 'jest' }, true],
    [{ _: '/opt/bin/uv' }, true],
    [{ _: '/opt/bin/pytest' }, true],
    [{ _: 'node_modules/.bin/jest' }, undefined],
    [{ _: '/usr/bin/timeout', NODE_CHANNEL_FD: '3' }, undefined],
  ])('a Node test first seen as an orphan with %o is detached once its session ends: %s', async ([env, expected]) => {
    const { machine, claude } = withClaude();
    const jest = machine.start(1, JEST, { env: { ...claudeMarks(claude).env, ...env } });
    const worker = machine.start(jest, JOB, { pgid: jest });
    expect((await machine.scan()).of(jest)).toMatchObject({ owner: claude, detached: undefined });
    machine.end(claude);
    const { of } = await machine.scan();
    expect([of(jest).detached, of(worker).detached]).toEqual([expected, expected]);
  });

  test.for([
    [{ _: '/opt/bin/npm', npm_lifecycle_script: 'node soak.js' }, true],
    [{ _: '/usr/local/bin/node', NODE_CHANNEL_FD: '3' }, undefined],
    [{ _: '/opt/bin/npx', npm_lifecycle_script: '"jest"' }, undefined],
  ])('an orphan in the group of a command that was never seen, with %o, is detached: %s', async ([env, expected]) => {
    const { machine, claude } = withClaude();
    const jest = machine.start(1, JEST, { pgid: 4242, env: { ...claudeMarks(claude).env, ...env } });
    await machine.scan();
    machine.end(claude);
    expect((await machine.scan()).of(jest)).toMatchObject({ owner: claude, detached: expected });
  });

  test.for([
    [['-c', 'nice npx vitest run'], undefined],
    [['-c', 'nice nohup npx vitest run & sleep 9'], true],
    [['later.sh'], true],
  ])('what the shell %o showed of nohup outlasts it and the monitor', async ([args, expected]) => {
    const { machine, claude, command } = withClaude();
    const shell = command(['/bin/bash', ...args]);
    const retitled = { executable: '/usr/local/bin/node', isRetitled: true, env: { _: '/usr/bin/nice' } };
    const runner = machine.start(shell, ['npm exec vitest run'], retitled);
    const worker = machine.start(runner, ['node (vitest 1)'], retitled);
    await machine.scan();
    for (const pid of [claude, shell, runner]) machine.end(pid);
    machine.restartProbe();
    expect((await machine.scan()).of(worker)).toMatchObject({ kind: 'test', detached: expected });
  });

  test('a test is in doubt below an orphaned npx that is, though its own shell started it plainly', async () => {
    const { machine, claude } = withClaude();
    const env = { ...claudeMarks(claude).env, _: '/usr/bin/nice' };
    const npx = machine.start(1, ['npm exec jest'], { executable: JEST[0], isRetitled: true, env });
    const jest = machine.start(machine.start(npx, ['/bin/sh', '-c', 'jest']), JEST, { env: { _: JEST[1] } });
    await machine.scan();
    machine.end(claude);
    expect((await machine.scan()).of(jest)).toMatchObject({ owner: claude, detached: true });
  });

  test('a build that a test starts is detached once it leaves the test’s process group', async () => {
    const { machine, command } = withClaude();
    const runner = command(['/opt/bin/pytest']);
    const [apart, within] = [{ pgid: 4242 }, { pgid: runner }].map((group) =>
      machine.start(runner, ['/opt/bin/torchrun', 'train.py'], group),
    );
    const { of } = await machine.scan();
    expect([apart, within].map((pid) => of(pid).detached)).toEqual([true, undefined]);
  });

  test('a search, its filter and a test under setsid are jobs when they fill a file', async () => {
    const { machine, claude, command } = withClaude();
    const output = '/work/shop/clean.csv';
    const search = command(['/opt/bin/grep', 'x'], { output });
    const piped = command(['/opt/bin/grep', 'x'], { output: '/tmp/claude-501/shop/1/tasks/a.output' });
    const filter = command(['/opt/bin/cut'], { pgid: piped, output });
    const tests = command(['/opt/bin/pytest'], { output, env: { ...claudeMarks(claude).env, _: '/usr/bin/setsid' } });
    const living = await machine.scan();
    expect([search, piped, filter].map((pid) => living.of(pid).detached)).toEqual([true, undefined, true]);
    machine.end(claude);
    const { of } = await machine.scan();
    expect([search, piped, filter, tests].map((pid) => of(pid).detached)).toEqual([true, undefined, true, true]);
  });

  test('a script is told from a command line, and a task of tox or nox from a test', async () => {
    const { machine, command } = withClaude();
    const typed = ['grep -q x a || rm a', 'if rg -q x; then :; else rm a; fi', 'rm $(find .)', 'a || b; rg x || true'];
    const shells = [['-e', 'release.sh'], ...typed.map((line) => ['-c', line])].map((args) =>
      command(['/bin/bash', ...args]),
    );
    const lines = ['tox', 'tox -e py312,tests', 'tox -e py312,release', 'nox --session=train'];
    const tasks = lines.map((line) => command(`/opt/bin/${line}`.split(' ')));
    await machine.scan();
    machine.restartProbe();
    const { of } = await machine.scan();
    expect(shells.map((pid) => of(pid).isScript)).toEqual([true, true, true, true, undefined]);
    expect(tasks.map((pid) => of(pid).kind)).toEqual(['test', 'test', 'build', 'build']);
  });

  test('an unknown program that leaves its test’s process group is detached', async () => {
    const { machine, command } = withClaude();
    const runner = command(['/usr/local/bin/pytest']);
    const started = [{}, { pgid: runner }].map((fields) => machine.start(runner, JOB, fields));
    const { of } = await machine.scan();
    expect(started.map((pid) => of(pid).detached)).toEqual([true, undefined]);
  });

  test('an unknown program that a test left is a server if it listens', async () => {
    const { machine, claude, command } = withClaude();
    const runner = command(['/usr/local/bin/pytest'], { listens: true });
    const [daemon, worker] = [true, false].map((listens) => machine.start(runner, JOB, { listens }));
    await machine.scan();
    machine.end(claude);
    const { of } = await machine.scan();
    expect([runner, daemon, worker].map((pid) => of(pid).kind)).toEqual(['test', 'server', 'test']);
  });

  async function leftBehind(...commands) {
    const { machine, claude, command } = withClaude();
    const pids = commands.map(([line, fields]) => command(line.split(' '), fields));
    await machine.scan();
    machine.end(claude);
    const { of } = await machine.scan();
    return pids.map(of);
  }

  test.each([
    'rust-analyzer',
    'node /p/node_modules/.bin/pyright-langserver --stdio',
    'node /p/node_modules/typescript/lib/tsserver.js',
  ])('%s served only its client if it reads from a socket', async (line) => {
    const left = await leftBehind([line, { input: 'socket' }], [line, { input: 'pipe' }], [line]);
    expect(left.map(({ kind, servesClient }) => servesClient ?? kind)).toEqual([true, 'server', 'server']);
  });

  test.each(['python3 eval_mcp.py', 'notes-mcp'])('%s is an MCP server only on its client’s pipe', async (line) => {
    const { machine, claude, command } = withClaude();
    const servers = ['pipe', 'file', undefined].map((input) =>
      machine.start(claude, line.split(' '), { input, pgid: claude }),
    );
    const inPipeline = command(line.split(' '), { input: 'pipe' });
    await machine.scan();
    machine.end(claude);
    const { of } = await machine.scan();
    expect([...servers, inPipeline].map((pid) => of(pid).kind)).toEqual(['mcp', 'other', 'other', 'other']);
  });

  test('a stage with mcp in its name is a job under a client that marks no PID', async () => {
    const machine = probing(standIn);
    const gemini = machine.start(1, ['/usr/local/bin/node', '/usr/local/bin/gemini']);
    const fields = { input: 'pipe', env: { GEMINI_CLI: '1' } };
    const shell = machine.start(gemini, ['bash', '-c', 'cat ids | python3 import_mcp_logs.py'], { env: fields.env });
    const stage = machine.start(shell, ['python3', 'import_mcp_logs.py'], { ...fields, pgid: shell });
    const server = machine.start(gemini, ['python3', 'notes_mcp.py'], { ...fields, pgid: gemini });
    const kinds = ({ of }) => [stage, server].map((pid) => of(pid).kind);
    expect(kinds(await machine.scan())).toEqual(['other', 'mcp']);
    machine.end(gemini);
    machine.restartProbe();
    expect(kinds(await machine.scan())).toEqual(['other', 'mcp']);
  });

  test.each(['npm run test:deploy', 'tox exec'])('%s makes no unknown program disposable', async (line) => {
    const { machine, claude, command } = withClaude();
    const tasks = [command(line.split(' ')), command(line.split(' '))];
    const children = [['python3', 'deploy.py'], ['pytest']].map((argv, n) =>
      machine.start(tasks[n], argv, { pgid: tasks[n] }),
    );
    await machine.scan();
    machine.end(claude);
    const { processes } = new Signals().observe(await machine.scan());
    const standingOf = (pid) => processes.find(({ reading }) => reading.pid === pid).standing;
    expect([...tasks, ...children].map(standingOf)).toEqual(['wanted', 'disposable', 'wanted', 'disposable']);
  });

  test('a headless browser is a server while something other than a left test drives it', async () => {
    const driven = (peerPort) => ['chromium --headless', { listens: true, connections: [[8080, peerPort]] }];
    const driver = (line, port) => [line, { connections: [[port, 8080]] }];
    const drivers = [driver('pytest', 5001), driver('python3 scrape.py', 5002)];
    const left = await leftBehind(driven(5001), driven(5002), driven(5003), ...drivers);
    expect(left.map(({ kind }) => kind)).toEqual(['test', 'server', 'server', 'test', 'other']);
  });

  test('a headless browser is a server while a test of another session drives it', async () => {
    const { machine, claude, command } = withClaude();
    const browser = command(['/opt/bin/chromium', '--headless'], { listens: true, connections: [[8080, 5001]] });
    const other = machine.start(1, ['claude']);
    machine.start(other, ['/opt/bin/pytest'], { ...claudeMarks(other), connections: [[5001, 8080]] });
    await machine.scan();
    for (const session of [claude, other]) machine.end(session);
    expect((await machine.scan()).of(browser).kind).toBe('server');
  });

  test('a browser is wanted below an orphaned job, even if that hides its marks', async () => {
    const { machine, claude } = withClaude();
    const browsers = ['/usr/bin/python3', '/usr/bin/make', '/bin/zsh -c chromium'].map((line) =>
      machine.start(machine.start(1, line.split(' '), claudeMarks(claude)), ['/opt/chromium', '--headless']),
    );
    machine.end(claude);
    const { processes } = new Signals().observe(await machine.scan());
    const standingOf = (pid) => processes.find(({ reading }) => reading.pid === pid).standing;
    expect(browsers.map(standingOf)).toEqual(['wanted', 'wanted', 'disposable']);
  });

  test.for([
    ['npm run deploy', 'wanted'],
    ['npm version patch', 'wanted'],
    ['yarn release', 'wanted'],
    ['npm test', 'disposable'],
    ['pnpm exec pytest', 'disposable'],
    ['uv run python -m pytest', 'disposable'],
  ])('a test that `%s` runs is %s', async ([line, expected]) => {
    const { machine, claude, command } = withClaude();
    const env = { ...claudeMarks(claude).env, _: '/opt/bin/pytest' };
    const tests = machine.start(command(`/opt/bin/${line}`.split(' ')), ['/opt/bin/pytest'], { env });
    await machine.scan();
    machine.end(claude);
    const { processes } = new Signals().observe(await machine.scan());
    expect(processes.find(({ reading }) => reading.pid === tests).standing).toBe(expected);
  });

  test('pytest under setsid is a job, since it hides where its output goes', async () => {
    const { machine, claude, command } = withClaude();
    const tests = command(['/opt/bin/pytest'], { env: { ...claudeMarks(claude).env, _: '/usr/bin/setsid' } });
    await machine.scan();
    machine.end(claude);
    expect((await machine.scan()).of(tests).detached).toBe(true);
  });

  test('a browser that was left saving a page is wanted', async () => {
    const options = ['--print-to-pdf=a.pdf', '--screenshot', '--dump-dom', '--disable-gpu'];
    const left = await leftBehind(...options.map((option) => [`chromium --headless ${option}`]));
    expect(left.map(({ detached }) => detached)).toEqual([true, true, true, undefined]);
  });

  test('a living session’s job that fills a file is detached only once it has shared a search’s group', async () => {
    const { machine, command } = withClaude();
    const [alone, beside] = [0, 1].map(() => command(['/opt/bin/job'], { output: '/work/shop/job.log' }));
    const search = command(['/opt/bin/grep', 'x'], { pgid: beside });
    await machine.scan();
    machine.end(search);
    const { of } = await machine.scan();
    expect([alone, beside].map((pid) => of(pid).detached)).toEqual([undefined, true]);
  });

  test('a test or a shell that was left is detached if its output goes to a file that somebody chose', async () => {
    const outputs = ['/work/shop/results.log', '/tmp/claude-501/shop/1/tasks/a.output', undefined];
    for (const program of ['pytest', 'zsh a.sh']) {
      const left = await leftBehind(...outputs.map((output) => [program, { output }]));
      expect(left.map(({ detached }) => detached)).toEqual([true, undefined, undefined]);
    }
  });

  test('a busy shell that was left says whether it has more to do after its loop', async () => {
    const { machine, claude, command } = withClaude();
    const lines = ['until [ -e ready ]; do :; done; deploy', 'while :; do :; done'];
    const shells = lines.map((line) => command(['/bin/bash', '-c', line], { cpuSeconds: 5 }));
    await machine.scan();
    machine.end(claude);
    const { of } = await machine.scan();
    expect(shells.map((pid) => of(pid).mayGoOn)).toEqual([true, undefined]);
  });

  test('a shell that an ended session left says whether it has input', async () => {
    const left = await leftBehind(['zsh a.sh', { input: 'file' }], ['zsh a.sh']);
    expect(left.map(({ hasInput }) => hasInput)).toEqual([true, undefined]);
  });

  test('a client that outlives its launcher is still a living session', async () => {
    const machine = probing(standIn);
    const launcher = machine.start(1, ['/usr/local/bin/node', '/usr/local/bin/gemini']);
    const inner = machine.start(launcher, ['/usr/local/bin/node', '/usr/local/bin/gemini'], { pgid: launcher });
    const job = machine.start(inner, JOB);
    await machine.scan();
    machine.end(launcher);
    for (const _restart of [false, true]) {
      const { of, sessions } = await machine.scan();
      expect([sessions.map(({ pid }) => pid), of(job).owner, of(inner).owner]).toEqual([[inner], inner, undefined]);
      machine.restartProbe();
    }
  });

  test('an orphan that a subreaper of an outer session adopts stays with its own session', async () => {
    const { machine, command } = withClaude();
    const subreaper = command(['/opt/harness']);
    const nested = machine.start(subreaper, ['/usr/local/bin/claude']);
    const orphan = machine.start(subreaper, JOB, claudeMarks(nested));
    expect((await machine.scan()).of(orphan).owner).toBe(nested);
  });

  test('a mark without a PID counts only where one session alone was open, and in its folder', async () => {
    const machine = probing(standIn);
    const orphanIn = (cwd) => machine.start(1, JOB, { cwd, env: { GEMINI_CLI: '1' } });
    const gemini = (cwd) => machine.start(1, ['/usr/local/bin/node', '/usr/local/bin/gemini'], { cwd });
    const tooOld = orphanIn('/work/shop');
    const shop = gemini('/work/shop');
    const orphans = [tooOld, ...['/work/shop/api', '/work/shopping'].map(orphanIn)];
    gemini('/work/blog');
    orphans.push(orphanIn('/work/blog'));
    const { of } = await machine.scan();
    expect(orphans.map((pid) => of(pid).owner)).toEqual([undefined, shop, undefined, undefined]);
  });

  test('an orphan with the marks of two clients is not given to the outer one', async () => {
    const machine = probing(standIn);
    const orphan = machine.start(1, JOB, { env: { ...claudeMarks(77).env, CODEX_THREAD_ID: 'unknown' } });
    expect((await machine.scan()).of(orphan).owner).toBeUndefined();
  });

  test('a dead session that nobody has reaped has ended, and another user’s is none of ours', async () => {
    const { machine, claude } = withClaude();
    const theirs = machine.start(1, ['/usr/local/bin/claude'], { uid: 502 });
    const theirJob = machine.start(theirs, JOB, { uid: 502 });
    const daemon = machine.start(1, ['/opt/agentd'], { uid: 0 });
    await machine.scan();
    machine.change(claude, { state: 'Z' });
    const { of, sessions } = await machine.scan();
    expect([sessions, of(claude).zombie, of(theirJob).owner, of(daemon).kind]).toEqual([[], true, undefined, 'system']);
  });

  test('a process that becomes an editor loses its owner, and one that becomes a client is a session', async () => {
    const { machine, claude, command } = withClaude();
    const [editor, client] = [command(SHELL), command(SHELL)];
    const before = await machine.scan();
    machine.exec(editor, ['/usr/bin/vim']);
    machine.exec(client, ['/usr/local/bin/codex']);
    const { of, sessions } = await machine.scan();
    expect(of(editor)).toMatchObject({ kind: 'editor', owner: undefined });
    expect(of(editor).identity).not.toBe(before.of(editor).identity);
    expect(sessions.map(({ pid }) => pid)).toEqual([claude, client]);
  });

  test('a read-only probe saves nothing', async () => {
    const { machine, command } = withClaude({ readOnly: true });
    command(JOB);
    await machine.scan();
    expect(existsSync(machine.home.root)).toBe(false);
  });

  test.each([
    '{"v":1,"sess',
    'null',
    '{"v":1,"sessions":[null],"processes":[]}',
    '{"v":1,"sessions":[],"processes":[null,7]}',
  ])('saved ownership of %s is replaced', async (text) => {
    const { machine, claude, command } = withClaude();
    const file = join(machine.home.state, 'owners.json');
    writeAtomically(file, text);
    machine.restartProbe();
    const job = command(JOB);
    expect((await machine.scan()).of(job).owner).toBe(claude);
    expect(JSON.parse(readFileSync(file, 'utf8')).processes).toHaveLength(1);
  });

  test('a home that cannot be written costs no reading', async () => {
    const { machine, claude, command } = withClaude();
    writeAtomically(machine.home.root, 'a file where the folder should be');
    const job = command(JOB);
    expect((await machine.scan()).of(job).owner).toBe(claude);
  });
});

test('marks from another PID namespace count for nothing', async () => {
  const machine = probing(standInLinux);
  const inContainer = machine.start(1, JOB, { ...claudeMarks(77), namespace: 'pid:[2]' });
  expect((await machine.scan()).of(inContainer).owner).toBeUndefined();

  machine.change(1, claudeMarks(78));
  const fromInit = machine.start(1, JOB);
  const entered = machine.start(0, JOB, claudeMarks(79));
  machine.restartProbe();
  const { of } = await machine.scan();
  expect([of(fromInit).owner, of(entered).owner]).toEqual([undefined, undefined]);
});

test('an ignored hang-up shows nohup, unless the session itself ignores it', async () => {
  const machine = probing(standInLinux);
  const jobs = [false, true].map((ignoresHangup) =>
    machine.start(machine.start(1, ['/usr/local/bin/claude'], { ignoresHangup }), JOB, { ignoresHangup: true }),
  );
  const { of } = await machine.scan();
  expect(jobs.map((pid) => of(pid).detached)).toEqual([true, undefined]);
});

test('the copy of a client that is about to run another program is no session', async () => {
  const machine = probing(standInLinux);
  const codex = machine.start(1, ['/x/codex'], { cwd: '/work/shop' });
  const copy = machine.start(codex, ['/x/codex'], { cwd: '/work/shop', flags: 0x40 });
  const { of, sessions } = await machine.scan();
  expect([sessions.map(({ pid }) => pid), of(copy).owner]).toEqual([[codex], codex]);
});
