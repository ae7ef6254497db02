import fc from 'fast-check';
import { expect, test } from 'vitest';
import { snapshotSchema } from '../../src/core/snapshot.ts';
import { parseSysctl } from '../../src/probe/darwin/sysctl.ts';
import { parseVmStat } from '../../src/probe/darwin/vm-stat.ts';
import { parseInspection, parseStats, parseVmBytes } from '../../src/probe/docker/api.ts';
import { LinuxPlatform } from '../../src/probe/linux/platform.ts';
import { parseTop } from '../../src/process/darwin/footprints.ts';
import { openFilesOf, parseLsof } from '../../src/process/darwin/lsof.ts';
import { factsOfRow, listingArgs, parsePs } from '../../src/process/darwin/ps.ts';
import { parseProcStat } from '../../src/process/linux/stat.ts';
import { tryReadText } from '../../src/store/files.ts';
import { standInLinux, statLine } from '../support/stand-in-linux.ts';
import { standInMac } from '../support/stand-in-mac.ts';

const junk = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('\n', ' ', '-', '9'.repeat(400), 'NaN', ')', '\0', ''),
);
/** The text with a few stretches replaced by junk. */
const damaged = (text) =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(30), junk), { minLength: 1, maxLength: 4 })
    .map((edits) => edits.reduce((now, [at, cut, put]) => now.slice(0, at) + put + now.slice(at + cut), text));

const numbersIn = (value) =>
  typeof value === 'number'
    ? [value]
    : typeof value === 'object' && value
      ? Object.values(value).flatMap(numbersIn)
      : [];

const { mac } = standInMac();
const ROW = { pid: 7, ppid: 1, pgid: 7, cpuSeconds: 1, startedAt: Date.UTC(2026, 0, 2), residentBytes: 4096 };

test.each([
  ['vm_stat', parseVmStat, mac.runSync('vm_stat', [])],
  ['sysctl', parseSysctl, mac.runSync('sysctl', [])],
  ['ps', parsePs, mac.runSync('ps', listingArgs())],
  ['top', (text) => [...parseTop(text)], mac.runSync('top', [])],
  ['lsof', (text) => openFilesOf(parseLsof(text)), 'p7\nf1\naw\ntREG\nD0x1\ns4096\nk1\nn/tmp/a\n'],
  ['/proc/PID/stat', parseProcStat, statLine({ ...ROW, name: 'x' })],
])('damaged output of %s gives finite numbers or none', (_name, parse, text) => {
  expect(numbersIn(parse(text))).not.toEqual([]);
  fc.assert(
    fc.property(damaged(text), (input) => numbersIn(parse(input)).every(Number.isFinite)),
    { numRuns: 1500 },
  );
});

test('vm_stat that is cut short gives the true figure or none', () => {
  const text = mac.runSync('vm_stat', []);
  const used = new Set(Array.from(text, (_, end) => parseVmStat(text.slice(0, end))?.usedBytes));
  expect(used).toEqual(new Set([undefined, parseVmStat(text).usedBytes]));
});

test('no name can forge the fields around it, or leave the safe alphabet', () => {
  const names = fc.string({ unit: fc.constantFrom(...'() \n\r\t"$`\u001b19SZé'), maxLength: 15 });
  fc.assert(
    fc.property(names, (name) => {
      expect(parseProcStat(statLine({ ...ROW, name }))).toMatchObject({ name, state: 'S', ppid: 1, cpuTicks: 100 });
      const rows = parsePs(`7 1 7 501 S ?? 0:01.00 4 Fri Jan  2 00:00:00 2026     ${name}\n`);
      expect(rows.map((row) => factsOfRow(row, { boot: 'x', pidNamespace: '0' }))).toMatchObject([
        { pid: 7, name: expect.stringMatching(/^[\wé .+@:-]+$/) },
      ]);
    }),
    { numRuns: 1000 },
  );
});

test.each(['meminfo', 'stat', 'vmstat', 'loadavg', 'pressure/memory'])(
  'a damaged /proc/%s still gives a valid snapshot',
  (file) => {
    const linux = standInLinux();
    fc.assert(
      fc.property(damaged(tryReadText(`${linux.root}/proc/${file}`)), (text) => {
        linux.write({ [`proc/${file}`]: text });
        const vitals = new LinuxPlatform(linux.options);
        const snapshot = { v: 1, at: 1, ...vitals.read() };
        vitals.close();
        snapshotSchema.parse(snapshot);
      }),
    );
  },
);

test('any JSON from Docker gives amounts or nothing', () => {
  const shaped = fc
    .jsonValue()
    .map((x) => ({ MemTotal: x, RestartCount: x, memory_stats: { usage: 9, stats: x }, cpu_stats: x }));
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), shaped), (answer) =>
      [...Object.values(parseStats(answer)), parseInspection(answer).restarts, parseVmBytes(answer)].every(
        (n) => n === undefined || (typeof n === 'number' && n >= 0),
      ),
    ),
  );
});
