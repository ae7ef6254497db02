import { describe, expect, test } from 'vitest';
import { GiB, MiB } from '../../src/core/units.ts';
import { selfTest } from '../../src/probe/self-test.ts';
import { probing, STAND_INS } from '../support/probing.ts';
import { standInLinux } from '../support/stand-in-linux.ts';
import { standInMac } from '../support/stand-in-mac.ts';

/** Which of the next ticks, two seconds apart, list the processes. */
async function scans(machine, count, each = () => {}) {
  let marks = '';
  for (let n = 0; n < count; n++) {
    machine.advance(2000);
    each(n);
    marks += (await machine.read()).processes ? 'S' : '.';
  }
  return marks;
}

const available = (machine, gib) =>
  machine.write({ 'proc/meminfo': `MemTotal: 16777216 kB\nMemAvailable: ${gib * MiB} kB\n` });

const busy = (machine, seconds) => machine.write({ 'proc/stat': `cpu  ${1600 + 100 * seconds} 0 0 0 0 0 0\n` });

/** Just after a scan, with a person's shell and an idle session that has one command. */
async function calmMachine() {
  const machine = probing(standInLinux);
  const shell = machine.start(1, ['/bin/zsh']);
  const session = machine.start(shell, ['/usr/bin/claude']);
  const command = machine.start(session, ['/bin/sleep', '600']);
  for (const _again of [1, 2]) await machine.scan();
  return { machine, shell, session, command };
}

test('the table is read at once when asked, sooner while memory moves fast, and at each tick while it leaps', async () => {
  const { machine } = await calmMachine();
  available(machine, 10);
  expect((await machine.read({ processes: true })).processes).toHaveLength(5);
  expect(await scans(machine, 6, (n) => available(machine, 9.5 - n / 2))).toBe('.S.S.S');
  expect(await scans(machine, 3, (n) => available(machine, 5 - 2 * n))).toBe('SSS');
  expect(await scans(machine, 10)).toBe('....S....S');
});

test("on a calm machine it is read every 28 s, whatever the person's shell starts", async () => {
  const { machine, shell } = await calmMachine();
  machine.start(shell, ['/usr/bin/less']);
  expect(await scans(machine, 15)).toMatch(/^\.{13}S\.$/);
});

test.for([
  ['a session starts', ({ machine, shell }) => machine.start(shell, ['/usr/bin/codex'])],
  ['a session ends', ({ machine, session }) => machine.end(session)],
  ['a command starts', ({ machine, command }) => machine.start(command, ['/usr/bin/cc'])],
  ['a command ends', ({ machine, command }) => machine.end(command)],
  ['an orphan appears', ({ machine }) => machine.start(1, ['/usr/bin/worker'])],
  [
    'a shell has become a session',
    ({ machine, shell }) => [machine.exec(shell, ['/usr/bin/codex']), machine.start(shell, ['/bin/sh'])],
  ],
])('it is read within 10 s when %s', async ([, happen]) => {
  const calm = await calmMachine();
  happen(calm);
  expect(await scans(calm.machine, 5)).toContain('S');
});

test('it is read every 10 s while a process is busy, or the light is lit', async () => {
  const { machine, shell } = await calmMachine();
  const spin = (n) => {
    machine.change(shell, { cpuSeconds: machine.table.get(shell).cpuSeconds + 2 });
    busy(machine, 2 * (n + 1));
  };
  expect(await scans(machine, 19, spin)).toMatch(/^\.{13}S\.{4}S$/);
  await machine.scan();
  machine.advance(10_000);
  expect((await machine.read({ detail: true })).processes).toHaveLength(5);
});

describe('on a quiet machine', () => {
  /** The row in the next calm scan. */
  async function nextRow(machine, pid, wanted) {
    machine.advance(28_000);
    return (await machine.read(wanted)).processes.find((row) => row.pid === pid);
  }

  test('a process that sleeps is read at every fourth scan, and then for as long as it changes', async () => {
    const { machine, shell } = await calmMachine();
    const seen = [];
    for (const cpuSeconds of [1, 2, 3, 4, 5, 6]) {
      machine.change(shell, { cpuSeconds });
      seen.push((await nextRow(machine, shell)).cpuSeconds);
    }
    expect(seen).toEqual([0, 0, 0, 4, 5, 6]);
  });

  test.for([
    ['the machine has used a quarter of a core', (machine) => busy(machine, 7)],
    ["the machine's CPU is not measured", (machine) => machine.write({ 'proc/stat': '' })],
    ['memory has moved by 1% of RAM', (machine) => available(machine, 8.8)],
    ['a session has news', (machine, { command }) => machine.end(command)],
    ['the light is lit', () => {}, { detail: true }],
    ['a scan is asked for', () => {}, { processes: true }],
  ])('it is read at the next scan when %s', async ([, happen, wanted]) => {
    const calm = await calmMachine();
    const { machine, shell } = calm;
    available(machine, 9);
    await machine.scan();
    machine.change(shell, { cpuSeconds: 1 });
    happen(machine, calm);
    expect((await nextRow(machine, shell, wanted)).cpuSeconds).toBe(1);
  });

  test("a session's processes are read at each scan", async () => {
    const { machine, session, command } = await calmMachine();
    for (const pid of [session, command]) {
      machine.change(pid, { cpuSeconds: 1 });
      expect((await nextRow(machine, pid)).cpuSeconds).toBe(1);
    }
  });

  test('a sleeper that starts a child is read with it', async () => {
    const { machine, shell } = await calmMachine();
    machine.change(shell, { cpuSeconds: 1 });
    machine.start(shell, ['/usr/bin/less']);
    expect((await nextRow(machine, shell)).cpuSeconds).toBe(1);
  });

  test('a sleeper that ends is gone from the next scan, which shows its children adopted', async () => {
    const { machine, shell } = await calmMachine();
    const pager = machine.start(shell, ['/usr/bin/less']);
    const child = machine.start(pager, ['/bin/cat']);
    for (const _again of [1, 2]) await machine.scan();
    machine.end(pager);
    expect((await nextRow(machine, child)).ppid).toBe(1);
    expect(await nextRow(machine, pager)).toBeUndefined();
  });
});

test.each([-3_600_000, 3_600_000])('a clock that moves by %d ms stops no section', async (ms) => {
  const machine = probing(standInLinux);
  await machine.read();
  machine.advance(ms);
  expect(await scans(machine, 15)).toMatch(/^S\.+S/);
});

test('Linux: kernel threads are left out, and swapped pages count', async () => {
  const machine = probing(standInLinux);
  const thread = machine.start(0, ['kswapd0'], { flags: 0x200040 });
  const leaker = machine.start(1, ['leaker'], { residentBytes: 58 * MiB, footprintBytes: 20 * GiB, cpuSeconds: 12.5 });
  const { of } = await machine.scan();
  expect(of(thread)).toBeUndefined();
  expect(of(leaker)).toMatchObject({
    memoryBytes: 20 * GiB,
    cpuSeconds: 12.5,
    uid: 501,
    startedAt: machine.table.get(leaker).startedAt,
  });
});

describe.each(STAND_INS)('on %s', (_os, standIn) => {
  test('pty holders are counted only while ptys run short', async () => {
    const machine = probing(standIn);
    const holder = machine.start(1, ['holder'], { ptys: 30 });
    expect((await machine.scan()).of(holder).ptys).toBeUndefined();
    machine.write?.({ 'proc/sys/kernel/pty/nr': '3000\n' });
    if (machine.state) machine.state.ptys = 400;
    for (const _again of [1, 2]) expect((await machine.scan()).of(holder).ptys).toBe(30);
    machine.start(1, ['other'], { pid: holder });
    expect((await machine.scan()).of(holder).ptys).toBeUndefined();
  });

  test('the self-test passes on a sound machine', async () => {
    const { home, platform, now } = probing(standIn);
    const checks = await selfTest(home, { platform, now });
    expect(checks.filter(({ ok }) => !ok)).toEqual([]);
    expect(checks).toContainEqual({ probe: 'docker', ok: true, detail: 'no engine that this user can reach' });
  });
});

test('the self-test gives the reason for each probe that fails', async () => {
  const { home, platform, now, answers } = probing(standInMac);
  answers.vm_stat = () => 'nonsense';
  answers.top = () => Promise.reject(new Error('top is not allowed'));
  const failed = (await selfTest(home, { platform, now })).filter(({ ok }) => !ok);
  expect(Object.fromEntries(failed.map(({ probe, detail }) => [probe, detail]))).toEqual({
    memory: '/usr/bin/vm_stat printed no usable page counts',
    pressure: 'gave no reading',
    footprints: 'top is not allowed',
  });
});

test('a later scan leaves an earlier snapshot as it was', async () => {
  const machine = probing(standInLinux);
  const pid = machine.start(1, ['/usr/bin/holder'], { ptys: 3 });
  const before = await machine.scan();
  machine.write({ 'proc/sys/kernel/pty/nr': '4000\n' });
  expect((await machine.scan()).of(pid).ptys).toBe(3);
  expect(before.of(pid).ptys).toBeUndefined();
  machine.write({ 'proc/sys/kernel/pty/nr': '4\n' });
  expect((await machine.scan()).of(pid).ptys).toBeUndefined();
});
