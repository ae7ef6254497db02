import { expect, test } from 'vitest';
import { hasMarker, markersIn, withMarker } from '../../../src/admission/job/marker.ts';
import { findMembers } from '../../../src/admission/job/membership.ts';
import { STAND_INS } from '../../support/probing.ts';
import { processRow as row } from '../builders.ts';

const leader = { pid: 10, instanceId: 'b-10' };

function pids(group, table, marked = []) {
  const members = findMembers({ leader, known: [], ...group }, table, ({ pid }) => marked.includes(pid));
  return [members.group, members.tree].map((rows) => rows.map(({ pid }) => pid).sort());
}

test('a job is its group, and its tree is whatever hangs below that', () => {
  const table = [
    row(10),
    row(11, { pgid: 10 }),
    row(12, { ppid: 11 }),
    row(13, { ppid: 12, pgid: 12 }),
    row(14, { pgid: 10, zombie: true }),
    row(15),
  ];
  expect(pids({ known: ['b-15'] }, table, [15])).toEqual([
    [10, 11],
    [10, 11, 12, 13],
  ]);
});

test("a group outlives its leader, but a later group of that number is a stranger's", () => {
  expect(pids({}, [row(11, { pgid: 10 })])).toEqual([[11], [11]]);
  expect(pids({}, [row(10, { instanceId: 'later' }), row(11, { pgid: 10 })])).toEqual([[], []]);
});

test('in a shared group, it is what descends from it, was seen before or has its marker', () => {
  const shared = (pid, ppid = 1) => row(pid, { ppid, pgid: 5 });
  const [run, pager] = [shared(5), shared(6)];
  const table = [run, pager, shared(10, 5), shared(11, 10), shared(12), shared(13), shared(14, 13), shared(15)];
  const ours = [10, 11, 12, 13, 14];
  expect(pids({ sharedPgid: 5, known: ['b-12'] }, table, [13])).toEqual([ours, ours]);
  expect(pids({ sharedPgid: 5, leader: undefined }, table, [13])[0]).toEqual([13, 14]);
});

test("a command that leads its pipeline's group does not own the rest of the pipeline", () => {
  const table = [row(10), row(11, { pgid: 10 }), row(12, { pgid: 10, ppid: 10 })];
  expect(pids({ sharedPgid: 10 }, table)[1]).toEqual([10, 12]);
});

test('markers nest', () => {
  expect(markersIn({})).toEqual([]);
  expect(withMarker(withMarker({ A: 'b' }, '1-a'), '2-b')).toEqual({ A: 'b', MAC_PRESSURE_RUN: '1-a:2-b' });
});

test.each(STAND_INS)('%s shows a marker while the process is there', async (_system, standIn) => {
  const machine = standIn();
  const startWith = (env) => machine.start(1, ['/opt/make'], { env });
  const marked = [{ MAC_PRESSURE_RUN: '2-b' }, { A: 'b', MAC_PRESSURE_RUN: '1-a:2-b', Z: 'z' }].map(startWith);
  const others = [{}, { MAC_PRESSURE_RUN: '2-bb' }, { NOT_MAC_PRESSURE_RUN: '2-b' }, { A: '2-b' }].map(startWith);
  const table = machine.platform().processes;
  await table.scan({ now: true });
  expect([...marked, ...others, 99_000].filter((pid) => hasMarker(pid, '2-b', table))).toEqual(marked);
});
