import { describe, expect, test, vi } from 'vitest';
import { MiB } from '../../../src/core/units.ts';
import { probing, STAND_INS } from '../../support/probing.ts';

const LIT = { processes: true, detail: true };

describe.each(STAND_INS)('on %s', (_os, standIn) => {
  function withSession() {
    const machine = probing(standIn);
    const claude = machine.start(1, ['/usr/local/bin/claude']);
    const env = { CLAUDECODE: '1', CLAUDE_PID: String(claude), CLAUDE_CODE_SESSION_ID: 'one' };
    return { machine, claude, command: (line, more) => machine.start(claude, line.split(' '), { env, ...more }) };
  }

  test('a process has a counter of what it moves from when it is busy until it is all but idle', async () => {
    const machine = probing(standIn);
    const job = machine.start(1, ['/opt/convert'], { ioBytes: 5 });
    const counters = [];
    for (const [cpuSeconds, ioBytes] of [
      [0, 10],
      [1, 20],
      [10, 30],
      [11, 40],
      [11, 50],
    ]) {
      machine.change(job, { cpuSeconds, ioBytes });
      counters.push((await machine.scan()).of(job).ioBytes);
    }
    expect(counters).toEqual([undefined, undefined, 30, 40, undefined]);
  });

  test.each([
    ['/usr/local/bin/node app.js', 'server'],
    ['/usr/local/bin/bun run src/main.ts', 'server'],
    ['/usr/local/bin/sccache', 'server'],
    ['/usr/local/bin/torchrun train.py', 'build'],
    ['/usr/local/bin/pytest', 'test'],
    ['/opt/chrome --headless', 'test'],
    ['/opt/chrome --enable-automation', 'other'],
  ])("a session's %s that listens is of kind %s", async (line, kind) => {
    const { machine, command } = withSession();
    const pid = command(line, { listens: true });
    expect((await machine.scan()).of(pid).kind).toBe(kind);
  });

  test("a living test's worker that listens is still its worker", async () => {
    const { machine, command } = withSession();
    const worker = machine.start(command('/usr/local/bin/pytest'), ['/usr/local/bin/python3', '-'], { listens: true });
    expect((await machine.scan(LIT)).of(worker).kind).toBe('test');
  });

  test('what a test has left behind is a server if it listens', async () => {
    const { machine, command } = withSession();
    const runner = command('/usr/local/bin/pytest');
    const daemon = machine.start(runner, ['/opt/store'], { listens: true });
    await machine.scan();
    machine.end(runner);
    expect((await machine.scan(LIT)).of(daemon).kind).toBe('server');
  });

  test('runs of one script can be told from those of another, though neither is named', async () => {
    const { machine, command } = withSession();
    const pids = ['a/load.py 1', 'load.py 2', 'train.py'].map((line) => command(`/usr/local/bin/python3 ${line}`));
    const { of } = await machine.scan();
    const [first, second, other] = pids.map((pid) => of(pid).script);
    expect([first === second, first === other]).toEqual([true, false]);
    expect(JSON.stringify(pids.map(of))).not.toMatch(/load|train/);
  });

  test('a program of no session is asked once it is busy, or is large while the light is lit', async () => {
    const machine = probing(standIn);
    const start = (more) => machine.start(1, ['/opt/thing'], { listens: true, ...more });
    const [small, large, busy] = [start(), start({ residentBytes: 500 * MiB }), start({ cpuSeconds: 9 })];
    const kinds = ({ of }) => [small, large, busy].map((pid) => of(pid).kind);
    expect(kinds(await machine.scan())).toEqual(['other', 'other', 'server']);
    expect(kinds(await machine.scan(LIT))).toEqual(['other', 'server', 'server']);
  });

  test('a port that opens late is seen, and then a calm machine is asked nothing more', async () => {
    const machine = standIn();
    const platform = machine.platform();
    const readIo = vi.spyOn(platform.processes, 'readIo');
    const { scan } = probing(() => ({ ...machine, platform: () => platform }));
    const claude = machine.start(1, ['/usr/local/bin/claude']);
    const app = machine.start(claude, ['/opt/app']);
    expect((await scan()).of(app)).toMatchObject({ kind: 'other', listensOn: [] });
    machine.change(app, { listens: true });
    for (let n = 0; n < 12; n++) await scan();
    readIo.mockClear();
    for (let n = 0; n < 6; n++) expect((await scan()).of(app)).toMatchObject({ kind: 'server', listensOn: [8080] });
    expect(readIo).not.toHaveBeenCalled();
  });
});
