import { promises as fs, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WatchCounter } from '../../src/probe/linux/watches.ts';
import { countPorts } from '../../src/probe/ports.ts';
import { probing } from '../support/probing.ts';
import { tempFolder } from '../support/sandbox.ts';
import { standInLinux, statLine } from '../support/stand-in-linux.ts';
import { standInMac } from '../support/stand-in-mac.ts';

const connections = (count, from, to) => Array.from({ length: count }, (_, n) => [from + n, to]);

test('a port counts once, for a process that holds it, and only within the range', () => {
  const closed = (port, peerPort) => ({ port, peerPort, isClosed: true });
  const uses = [{ port: 80, pid: 1 }, closed(100, 9), { port: 100, pid: 2 }, { port: 100, pid: 3 }, { port: 101 }];
  expect(countPorts([...uses, closed(102, 7), closed(103, 7), closed(109, 8), closed(110, 8)], [100, 109])).toEqual({
    byPid: new Map([[2, 1]]),
    limit: { used: 5, max: 10, closed: 3, closedTo: 7 },
  });
  expect(countPorts([closed(102, 7), closed(103, 8)], [100, 109]).limit.closedTo).toBeUndefined();
});

describe('on Linux', () => {
  const sockets = (inUse) => ({ 'proc/net/sockstat': `sockets: used 9\nTCP: inuse ${inUse} orphan 0 tw 2 alloc 9\n` });
  const onLinux = (files) => probing((home) => standInLinux(home, files));
  const RANGE = { 'proc/sys/net/ipv4/ip_local_port_range': '40000\t40099\n' };

  test('many sockets are not taken for many ports', async () => {
    const machine = onLinux({ ...RANGE, ...sockets(3) });
    const client = machine.start(1, ['client'], { connections: connections(30, 40_000, 80) });
    machine.start(1, ['server'], { connections: Array(60).fill([80, 40_000]) });
    expect((await machine.scan()).limits.ports).toEqual({ used: 5, max: 100 });
    machine.write(sockets(90));
    const { limits, of } = await machine.scan();
    expect([limits.ports, of(client).ports]).toEqual([{ used: 30, max: 100, closed: 0 }, 30]);
  });

  test('open files and threads are counted only while their tables run short', async () => {
    const machine = onLinux({ 'proc/sys/fs/file-nr': '100\t0\t1000\n' });
    const holder = machine.start(1, ['holder'], { ptys: 40, threads: 300 });
    const calm = await machine.scan();
    expect(calm.limits.files).toEqual({ used: 100, max: 1000 });
    expect([calm.of(holder).files, calm.of(holder).threads]).toEqual([undefined, undefined]);
    machine.write({ 'proc/sys/fs/file-nr': '600\t0\t1000\n', 'proc/loadavg': '1.00 1 1 3/20000 9\n' });
    expect((await machine.scan()).of(holder)).toMatchObject({ files: 42, threads: 300 });
  });
});

describe('on a Mac', () => {
  async function minutesLater(machine) {
    for (let n = 0; n < 7; n++) await machine.scan();
    return machine.scan();
  }

  test('calm tables cost no command of their own', async () => {
    const machine = probing(standInMac);
    await machine.scan();
    machine.spawned.length = 0;
    const { limits } = await minutesLater(machine);
    expect(limits).toMatchObject({ files: { used: 9000, max: 122_880 }, ports: { used: 20, max: 16_384 } });
    expect(machine.spawned.filter((name) => name === 'netstat' || name === 'lsof')).toEqual([]);
  });

  test('ports are told apart into held and closed, and are unknown when they cannot be listed', async () => {
    const machine = probing(standInMac);
    const client = machine.start(1, ['client'], { connections: connections(500, 50_000, 443) });
    machine.state.closed = connections(9000, 52_000, 5432);
    const { limits, of } = await minutesLater(machine);
    expect([limits.ports, of(client).ports]).toEqual([{ used: 9500, max: 16_384, closed: 9000, closedTo: 5432 }, 500]);
    machine.answers.netstat = () => '';
    machine.state.closed = connections(12_000, 52_000, 5432);
    expect((await minutesLater(machine)).limits.ports).toBeNull();
  });

  test('the holder of its files is counted, and a command that finds no file left reads as a full table', async () => {
    const machine = probing(standInMac);
    const holder = machine.start(1, ['holder'], { files: Array(70).fill({ path: '/work/a' }) });
    machine.state.openFiles = 100_000;
    expect((await minutesLater(machine)).of(holder).files).toBe(71);
    machine.answers.vm_stat = () => Promise.reject(Object.assign(new Error('no files'), { code: 'ENFILE' }));
    expect((await machine.scan()).limits.files).toEqual({ used: 122_880, max: 122_880 });
  });
});

describe('inotify watches', () => {
  const MAX = 10_000;

  function watching() {
    const proc = tempFolder();
    const counter = new WatchCounter(proc);
    const open = vi.spyOn(fs, 'open');
    onTestFinished(() => open.mockRestore());
    const list = (pid, count) =>
      writeFileSync(join(proc, `${pid}/fdinfo/3`), `pos:\t0\n${'inotify wd:1 ino:2 mask:3\n'.repeat(count)}`);
    function start(pid, count, more) {
      for (const folder of ['fd', 'fdinfo']) mkdirSync(join(proc, `${pid}/${folder}`), { recursive: true });
      symlinkSync('anon_inode:inotify', join(proc, `${pid}/fd/3`));
      const row = { pid, name: 'a', ppid: 1, pgid: pid, cpuSeconds: 1, startedAt: 2e12, residentBytes: 0, ...more };
      writeFileSync(join(proc, `${pid}/stat`), statLine(row));
      list(pid, count);
    }
    async function usedAt(seconds, cpuByPid, isLit = false, role = {}) {
      const readings = Object.entries(cpuByPid).map(([pid, cpuSeconds]) => ({
        pid,
        identity: pid,
        cpuSeconds,
        ...role,
      }));
      await counter.count(readings, MAX, seconds * 1000, isLit);
      return counter.used;
    }
    return { start, list, usedAt, open };
  }

  test('are counted across many reads, once for a fork and its parent, and no longer for what has ended', async () => {
    const { start, usedAt } = watching();
    start(7, 9000);
    start(8, 9000, { ppid: 7, flags: 0x40 });
    start(9, 5, { ppid: 7 });
    expect([await usedAt(0, { 7: 1, 8: 1, 9: 1 }), await usedAt(1, { 9: 1 })]).toEqual([9005, 5]);
  });

  test('of a steady holder are read ever more seldom, and not at all while it sleeps', async () => {
    const { start, usedAt, open } = watching();
    start(7, 5000);
    for (let t = 0; t <= 3600; t += 10) await usedAt(t, { 7: 100 + t / 100 });
    expect(open.mock.calls.length).toBeLessThanOrEqual(17);
    open.mockClear();
    for (let t = 3610; t <= 7200; t += 10) await usedAt(t, { 7: 136 });
    expect(open.mock.calls.length).toBeLessThanOrEqual(1);
  });

  test('of a monitor are counted once, however much it runs', async () => {
    const { start, usedAt, open } = watching();
    start(7, 3);
    const monitor = { kind: 'system', tool: 'mac-pressure' };
    for (let t = 0; t <= 3600; t += 10) expect(await usedAt(t, { 7: 1 + t / 500 }, false, monitor)).toBe(3);
    expect(open).toHaveBeenCalledOnce();
  });

  test('that are given back are seen soon only while the light is lit', async () => {
    const { start, list, usedAt } = watching();
    start(7, 9000);
    for (let t = 0; t <= 1200; t += 10) await usedAt(t, { 7: 1 });
    list(7, 10);
    expect([await usedAt(1240, { 7: 1 }), await usedAt(1250, { 7: 1 }, true)]).toEqual([9000, 10]);
  });

  test('that leak are followed closely, even without a tick of CPU, and a burst of work is seen at once', async () => {
    const { start, list, usedAt } = watching();
    start(7, 0);
    for (let t = 0; t <= 1800; t += 10) {
      list(7, 1000 + 2 * t);
      expect(await usedAt(t, { 7: 100 })).toBeGreaterThan(1000 + 2 * t - MAX / 100);
    }
    for (let t = 1810; t <= 3000; t += 10) await usedAt(t, { 7: 100 });
    list(7, 9900);
    expect(await usedAt(3010, { 7: 103 })).toBe(9900);
  });
});
