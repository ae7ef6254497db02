import { expect, test } from 'vitest';
import { GiB, MiB } from '../../src/core/units.ts';
import { formatKill, reportKill } from '../../src/kill/kill-report.ts';

function group(outcomes, fields = {}) {
  const members = outcomes.map((outcome, n) => ({ pid: 10 + n, name: 'node', outcome, isSettled: outcome !== 'kept' }));
  const culprit = { id: 'c1', text: 'workers', resource: 'memory', freesBytes: 2 * GiB, processes: members, ...fields };
  return { culprit, members, cutShort: [], goingOn: [], atRisk: [] };
}

const HELD = new Map([
  [10, 100 * MiB],
  [11, 20 * MiB],
]);

test("a whole group frees what the verdict said, and the report has each member's outcome", () => {
  const report = reportKill([group(['terminated', 'killed'])], HELD, false);
  const processes = [
    { pid: 10, name: 'node', outcome: 'terminated' },
    { pid: 11, name: 'node', outcome: 'killed' },
  ];
  const culprits = [{ id: 'c1', text: 'workers', processes }];
  expect(report).toEqual({ v: 1, dryRun: false, allGone: true, ended: 2, freedBytes: 2 * GiB, culprits });
  expect(formatKill(report).split('\n')).toEqual([
    'workers',
    '  node 10: ended on TERM',
    '  node 11: outlasted TERM, ended by KILL',
    'Ended 2 processes and freed about 2.0 GiB.',
  ]);
});

test.each([
  ['a part of a group', group(['gone', 'killed', 'killed']), 20],
  ['a group that fills the disk', group(['killed', 'killed'], { resource: 'disk' }), 120],
  ['a group without a figure', group(['killed'], { freesBytes: undefined }), 100],
])('%s frees what its ended members held', (_, killed, mebibytes) => {
  expect(reportKill([killed, killed], HELD, false).freedBytes).toBe(2 * mebibytes * MiB);
});

test('says when something is left, and when it was a rehearsal', () => {
  expect(formatKill(reportKill([group(['gone', 'kept'], { text: 'a\nb' })], HELD, false)).split('\n')).toEqual([
    'a b',
    '  node 10: already gone',
    '  node 11: left alone: it was marked with mac-pressure keep',
    'Ended 0 processes. Not all that was asked for is gone.',
  ]);
  expect(formatKill(reportKill([group(['would-end'])], HELD, true))).toMatch(
    /\nDry run: would end 1 process and free about 2.0 GiB\.$/,
  );
});

test.each([
  [8, ''],
  [40, ' and 32 more'],
])('%i like members take one line', (count, more) => {
  const [, line] = formatKill(reportKill([group(Array(count).fill('terminated'))], HELD, false)).split('\n');
  expect(line).toBe(`  node 10 11 12 13 14 15 16 17${more}: ended on TERM`);
});

test('says how to end an agent that it left alone', () => {
  expect(formatKill(reportKill([group(['protected'])], HELD, false))).toContain('Use mac-pressure sessions close');
});

test('names what may die without a signal', () => {
  const report = reportKill([{ ...group(['terminated']), atRisk: [{ pid: 3, name: 'train' }] }], HELD, false);
  expect(formatKill(report)).toContain('train 3: not signalled, but may die with it');
});
