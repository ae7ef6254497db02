import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { MiB } from '../../src/core/units.ts';
import { readMachineRoom } from '../../src/probe/machine-room.ts';
import { readProcess } from '../../src/process/identity.ts';
import { countPtys } from '../../src/process/linux/open-files.ts';
import { processTable } from '../../src/process/table.ts';
import { tryReadText } from '../../src/store/files.ts';
import { needs, needsProgram } from '../support/needs.ts';
import { openProbe } from '../support/probing.ts';
import { BIN, sandbox, startProcess, tempFolder } from '../support/sandbox.ts';
import { endWithTest, startSession } from '../support/stand-in-session.ts';
import { until } from '../support/until.ts';

const IDLE = [process.execPath, '-e', 'setTimeout(() => {}, 120000)'];
const onlyOnLinux = (context) => context.skip(process.platform !== 'linux', 'needs Linux');
const pidIn = async (file) => endWithTest(await until(`a PID in ${file}`, () => Number(tryReadText(file))));

/** The first reading of `pid` that has these fields. */
async function seen(probe, pid, fields = {}) {
  let last = {};
  const fits = (row) => row && Object.entries(fields).every(([key, value]) => row[key] === value);
  return until(
    () => `${JSON.stringify(fields)} in ${JSON.stringify(last)}`,
    async () => {
      last = (await probe.read({ processes: true })).processes?.find((row) => row.pid === pid);
      return fits(last) && last;
    },
  );
}

test('names and identities are those that the kill checker reads, also after an exec', async (context) => {
  onlyOnLinux(context);
  const odd = join(tempFolder(), 'a) S 1 "b\n$(c');
  copyFileSync(needsProgram(context, 'sh'), odd);
  const child = startProcess(odd, ['-c', 'read line; exec sleep 120'], { stdio: ['pipe', 'ignore', 'ignore'] });
  const probe = openProbe(sandbox());
  const before = await seen(probe, child.pid, { name: 'a_ S 1 _b___c', ppid: process.pid });
  expect(before.identity).toBe(readProcess(child.pid).identity);
  child.stdin.end('\n');
  const after = await seen(probe, child.pid, { name: 'sleep' });
  expect(after.identity).not.toBe(before.identity);
  expect(after.identity).toBe(readProcess(child.pid).identity);
  const { cpuSeconds: _, memoryBytes: __, ...lasting } = readProcess(child.pid);
  expect(processTable.list().find(({ pid }) => pid === child.pid)).toMatchObject(lasting);
});

test('memory, CPU time and zombies of real processes', async () => {
  const script =
    'globalThis.kept = Buffer.alloc(200 * 2 ** 20, 1); while (process.cpuUsage().user < 3e5); console.log("ready");';
  const busy = startProcess(process.execPath, ['-e', `${script} setTimeout(() => {}, 120000)`]);
  const careless = startProcess('sh', ['-c', 'sleep 0.3 & echo $!; exec sleep 120']);
  await until('both', () => busy.output() && careless.output());
  const probe = openProbe(sandbox());
  const { memoryBytes, cpuSeconds } = await seen(probe, busy.pid);
  expect(memoryBytes).toBeGreaterThan(200 * MiB);
  expect(memoryBytes).toBeLessThan(300 * MiB);
  expect(cpuSeconds).toBeGreaterThan(0.25);
  expect(await seen(probe, Number(careless.output()), { zombie: true })).toMatchObject({ ppid: careless.pid });
  const room = readMachineRoom();
  expect(room.usedBytes).toBeGreaterThan(200 * MiB);
  expect(room.usedBytes + room.availableBytes).toBe(room.ramBytes);
});

test('what a session started stays its own when it dies, and no planted secret is kept or shown', async () => {
  const box = sandbox();
  const secret = 'hunter2-planted';
  const session = await startSession({ env: { ...box.env, TOKEN: secret }, args: ['-p', secret], status: 'idle' });
  const unmarked = await session.run([...IDLE, secret], {
    env: { CLAUDE_PID: '', CLAUDECODE: '', CLAUDE_CODE_SESSION_ID: '', TMUX: secret },
  });
  const pidFile = join(box.userHome, 'pid');
  await session.exec(['sh', '-c', `nohup "$@" >/dev/null 2>&1 & echo $! >"$0"`, pidFile, ...IDLE], {
    env: { CODEX_HOME: secret },
  });
  const detached = await pidIn(pidFile);
  const probe = openProbe(box);
  for (const pid of [unmarked, detached]) await seen(probe, pid, { owner: session.pid, kind: 'other' });
  const living = await box.run(['record', '--count', '1']);
  await session.end();

  const { stdout } = await box.run(['record', '--count', '1']);
  const { processes, sessions } = JSON.parse(stdout);
  expect(
    processes
      .filter(({ owner }) => owner === session.pid)
      .map(({ pid }) => pid)
      .sort(),
  ).toEqual([unmarked, detached].sort());
  expect(sessions.map(({ pid }) => pid)).not.toContain(session.pid);
  const saved = readFileSync(join(box.home.state, 'owners.json'), 'utf8');
  for (const text of [living.stdout, stdout, saved]) {
    expect(text).not.toContain('hunter2');
    expect(text).not.toContain(session.sessionId);
  }
});

test('nothing in a tmux that a session started is its own, not even an orphan from a pane', async (context) => {
  const box = sandbox();
  const tmux = [needsProgram(context, 'tmux'), '-S', join(box.userHome, 'tmux'), '-f', '/dev/null'];
  const session = await startSession({ env: box.env });
  onTestFinished(() => execa(tmux[0], [...tmux.slice(1), 'kill-server'], { reject: false }));
  const script =
    '(nohup sleep 120 >/dev/null 2>&1 & echo $! >orphan); echo $PPID >server; echo $$ >pane; exec sleep 120';
  await session.exec([...tmux, 'new-session', '-d', 'sh', '-c', script]);
  const [orphan, pane] = [await pidIn(join(session.cwd, 'orphan')), await pidIn(join(session.cwd, 'pane'))];
  const server = Number(tryReadText(join(session.cwd, 'server')));
  await session.end();
  const probe = openProbe(box);
  expect(await seen(probe, server)).toMatchObject({ kind: 'terminal', owner: undefined });
  for (const pid of [pane, orphan]) expect((await seen(probe, pid)).owner).toBeUndefined();
  if (process.platform === 'linux') expect((await countPtys('/proc', [server])).get(server)).toBe(1);
});

test("a task's growing output is listed with its writer, also once it is deleted", async () => {
  const box = sandbox();
  const output = join(box.userHome, `claude-${process.getuid()}/-shop/session/tasks/a.output`);
  mkdirSync(dirname(output), { recursive: true });
  const session = await startSession({ env: { ...box.env, TMPDIR: box.userHome } });
  const script = `fs.writeSync(fs.openSync(process.argv[1], 'w'), require('node:crypto').randomBytes(3 * 2 ** 20)); setTimeout(() => {}, 120000)`;
  const writer = await session.run([process.execPath, '-e', script, output]);
  await until('the output', () => tryReadText(output)?.length > MiB);
  const listed = async (probe, deleted) =>
    (await probe.read({ processes: true })).files?.find((file) => file.path === output && file.deleted === deleted);
  const probe = openProbe(box);
  expect(await until('the file', () => listed(probe, undefined))).toMatchObject({ writer });
  rmSync(output);
  const restarted = openProbe(box);
  expect(await until('the deleted file', () => listed(restarted, true))).toEqual({
    path: output,
    bytes: 3 * MiB,
    writer,
    deleted: true,
    volume: expect.stringMatching(/^\//),
  });
});

test('a probe gives back every descriptor', async (context) => {
  onlyOnLinux(context);
  const count = () => readdirSync('/proc/self/fd').length;
  const box = sandbox();
  const warm = openProbe(box);
  await warm.read();
  warm.close();
  const before = count();
  const probe = openProbe(box);
  await probe.read();
  expect(count()).toBeGreaterThan(before);
  probe.close();
  expect(count()).toBeLessThanOrEqual(before);
});

test('a PID that is really reused between two scans is a new process', async (context) => {
  onlyOnLinux(context);
  const unshare = [
    needsProgram(context, 'unshare'),
    process.getuid() === 0 ? '-pf' : '-rpf',
    '--kill-child',
    '--mount-proc',
  ];
  const mayUnshare = (await execa(unshare[0], [...unshare.slice(1), 'true'], { reject: false })).exitCode === 0;
  needs(context, mayUnshare && existsSync('/proc/sys/kernel/ns_last_pid'), 'a PID namespace with ns_last_pid');
  const box = sandbox();
  const trace = join(box.userHome, 'trace');
  const script = `
    at500() { echo 499 >/proc/sys/kernel/ns_last_pid; "$@" & }
    shows() { until tail -n 1 "$1" | grep -q "$2"; do sleep 0.1; done; }
    at500 env CLAUDECODE=1 CLAUDE_PID=77 sleep 120
    "$0" record --every 0.2 >"$1" &
    shows "$1" '"owner":77'; kill -STOP $!; recorder=$!
    kill 500; wait 500; at500 tail -f /dev/null
    kill -CONT $recorder; shows "$1" '"pid":500,[^}]*"name":"tail"'`;
  await execa(unshare[0], [...unshare.slice(1), 'sh', '-c', script, BIN, trace], {
    env: box.env,
    timeout: 90_000,
    killSignal: 'SIGKILL',
  });
  const rows = readFileSync(trace, 'utf8')
    .split('\n')
    .slice(0, -1)
    .flatMap((line) => JSON.parse(line).processes?.find(({ pid }) => pid === 500) ?? []);
  expect(rows.find(({ name }) => name === 'sleep').owner).toBe(77);
  expect(rows.at(-1).owner).toBeUndefined();
});

test('a headless browser and all its helpers are tests of the session that drives them', async (context) => {
  const box = sandbox();
  const session = await startSession({ env: box.env });
  const quiet = [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--no-first-run',
    '--disable-gpu',
  ];
  const asRoot = process.getuid() === 0 ? ['--no-sandbox'] : [];
  const flags = [
    '--headless',
    '--host-resolver-rules=MAP * ~NOTFOUND',
    `--user-data-dir=${tempFolder()}`,
    ...quiet,
    ...asRoot,
  ];
  const browser = await session.run([
    needsProgram(context, 'chromium'),
    ...flags,
    '--remote-debugging-port=0',
    'about:blank',
  ]);
  const probe = openProbe(box);
  const tree = await until('a browser with helpers', async () => {
    const { processes = [] } = await probe.read({ processes: true });
    const found = processes.filter(({ pid, name }) => name === 'chromium' && readProcess(pid)?.pgid === browser);
    return found.length >= 4 && found;
  });
  for (const { pid } of tree) endWithTest(pid);
  for (const row of tree) expect(row).toMatchObject({ kind: 'test', tool: 'chrome', owner: session.pid });
});
