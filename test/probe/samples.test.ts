import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MiB } from '../../src/core/units.ts';
import { parseSysctl } from '../../src/probe/darwin/sysctl.ts';
import { parseVmStat } from '../../src/probe/darwin/vm-stat.ts';
import { parseContainerList, parseInspection, parseStats, parseVmBytes } from '../../src/probe/docker/api.ts';
import { parseTop } from '../../src/process/darwin/footprints.ts';
import { parsePs } from '../../src/process/darwin/ps.ts';
import { needsSamples } from '../support/needs.ts';

function samples(context, folder, kind, columns = /^/) {
  const read = (name) => readFileSync(needsSamples(context, folder, name), 'utf8');
  const found = Object.entries(JSON.parse(read('expected.json')))
    .filter(([, expected]) => expected.kind === kind && columns.test(expected.columns))
    .map(([name, expected]) => ({ name, expected, text: read(name) }));
  expect(found).not.toEqual([]);
  return found;
}

test('vm_stat', (context) => {
  for (const { name, text, expected } of samples(context, 'macos', 'vm_stat')) {
    const { usedBytes, wiredBytes, compressorBytes, swapins, swapouts, pageSize, ratio } = expected;
    const reading = usedBytes && {
      usedBytes,
      wiredBytes,
      compressedBytes: compressorBytes,
      swapInBytes: swapins * pageSize,
      swapOutBytes: swapouts * pageSize,
      uncompressedShare: expect.closeTo(ratio, 4),
    };
    expect(parseVmStat(text), name).toEqual(reading ?? undefined);
  }
});

test('sysctl', (context) => {
  for (const { name, text, expected } of samples(context, 'macos', 'sysctl')) {
    expect(parseSysctl(text), name).toEqual({
      pressureLevel: expected['kern.memorystatus_vm_pressure_level'],
      swapUsedBytes: Math.round(expected['vm.swapusage'].usedMiB * MiB),
      maxProcessesOfUser: expected['kern.maxprocperuid'],
      maxProcesses: expected['kern.maxproc'],
      maxPtys: expected['kern.tty.ptmx_max'],
    });
  }
});

test('ps', (context) => {
  for (const { name, text, expected } of samples(context, 'macos', 'ps', /^pid,ppid,pgid/)) {
    const rows = expected.rows.map(({ tty, cpuSeconds, rssBytes, startEpoch, ...same }) => ({
      ...same,
      tty: tty ?? undefined,
      cpuSeconds: expect.closeTo(cpuSeconds, 4),
      residentBytes: rssBytes,
      startedAt: startEpoch * 1000,
    }));
    expect(parsePs(text), name).toEqual(rows);
  }
});

test('start times that Macs printed are read, and refused in another locale', (context) => {
  for (const { expected } of samples(context, 'macos', 'ps', /lstart,user/)) {
    for (const { lstart, startEpochIfUtc } of expected.rows) {
      const [row] = parsePs(`1 0 1 0 Ss ?? 0:00.00 8 ${lstart}     launchd`);
      expect(row ? row.startedAt / 1000 : null, lstart).toBe(startEpochIfUtc);
    }
  }
});

test('CPU times and sizes that a Mac printed are read', (context) => {
  for (const { text, expected } of samples(context, 'macos', 'ps', /^pid,ppid,time,rss$/)) {
    const listing = text.replace(/^ *(\d+ +\d+) +(\S+ +\d+) *$/gm, '$1 1 0 S ?? $2 Thu Jan  1 00:00:00 2026 x');
    expect(parsePs(listing)).toMatchObject(
      expected.rows.map(({ pid, cpuSeconds, rssBytes }) => ({
        pid,
        cpuSeconds: expect.closeTo(cpuSeconds, 4),
        residentBytes: rssBytes,
      })),
    );
  }
});

test('top', (context) => {
  for (const { name, text, expected } of samples(context, 'macos', 'top', /^pid,mem/)) {
    expect([...parseTop(text)], name).toEqual(expected.rows.map(({ pid, memBytes }) => [pid, memBytes]));
  }
  for (const { name, text } of samples(context, 'macos', 'top', /^pid,command/))
    expect(parseTop(text).size, name).toBe(0);
});

test("Docker's answers", (context) => {
  const each = (kind, check) => {
    for (const { name, text, expected } of samples(context, 'docker', kind)) check(JSON.parse(text), expected, name);
  };
  each('stats', (answer, { usedBytes, cpuTotalNs }, name) =>
    expect(parseStats(answer), name).toEqual(
      usedBytes === null ? {} : { memoryBytes: usedBytes, cpuSeconds: cpuTotalNs / 1e9 },
    ),
  );
  each('info', (answer, { memTotalBytes }, name) => expect(parseVmBytes(answer) ?? null, name).toBe(memTotalBytes));
  each('inspect', (answer, { restartCount }, name) =>
    expect(parseInspection(answer).restarts ?? null, name).toBe(restartCount),
  );
  each('containers', (answer, { containers }) =>
    expect(parseContainerList(answer)).toMatchObject(
      containers.map(({ name, state }) => ({ name, isRunning: state === 'running' })),
    ),
  );
});
