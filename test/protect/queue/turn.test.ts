import { expect, test } from 'vitest';
import { GiB, MiB } from '../../../src/core/units.ts';
import { heavyWordsOf } from '../../../src/protect/queue/hold.ts';
import { takeCommandTurn } from '../../../src/protect/queue/turn.ts';
import { CONFIG, jobLease, lit, machine, NOW } from '../../admission/builders.ts';
import { commandLease, instance } from './builders.ts';

function causeOf(others, conditions, { own = {}, ...asker } = {}) {
  const lease = commandLease({ state: 'waiting', ...own });
  const ledger = { leases: [...others, lease], now: NOW };
  const whole = { isInside: () => false, startsCommandsTogether: false, ...asker };
  return takeCommandTurn(lease, ledger, conditions, CONFIG.run, whole).hold?.cause;
}

const SHORT = { availableBytes: GiB };

test('a command waits beside a job only if it does not fit', () => {
  expect(causeOf([commandLease()], machine())).toBe('memory');
  expect(causeOf([commandLease()], machine({ availableBytes: 12 * GiB }))).toBeUndefined();
});

test('a stuck monitor holds nobody for a call that has returned', () => {
  const behind = (seenAt, outcome) => causeOf([commandLease({ seenAt }, { outcome })], machine());
  expect(behind(NOW - 4000, 'returned')).toBeUndefined();
  expect(behind(NOW - 1000, 'returned')).toBe('memory');
  expect(behind(NOW - 4000, undefined)).toBe('memory');
});

test.each([
  ['it is larger than the machine', machine(), { expectedBytes: 64 * GiB }, undefined],
  ['the disk is full', machine({}, lit('RED', 'disk')), {}, undefined],
  ['the load is high', machine({ load1: 50 }, lit('YELLOW', 'cpu')), {}, undefined],
  ['a RED only waits out its clear time', machine({}, lit('RED', 'memory', { recovering: true })), {}, undefined],
  ['memory is RED', machine({}, lit('RED')), { since: NOW - 100_000 }, 'light'],
  ['memory is short', machine(SHORT), {}, 'memory'],
  ['memory stays short', machine(SHORT), { since: NOW - 21_000 }, undefined],
  ['memory is short, but it is small', machine(SHORT), { expectedBytes: 100 * MiB }, undefined],
  ['a command is paused', machine({}, { protect: { paused: ['a test'] } }), {}, 'paused'],
])('a lone command, when %s', (_, conditions, own, cause) => {
  expect(causeOf([], conditions, { own })).toBe(cause);
});

test('where commands start together, only an unstarted sibling lets one through', () => {
  const together = { startsCommandsTogether: true };
  expect(causeOf([commandLease()], machine(), together)).toBeUndefined();
  expect(causeOf([commandLease({}, { tops: [instance(101)] })], machine(), together)).toBe('memory');
  expect(causeOf([commandLease({}, { session: { pid: 11 } })], machine(), together)).toBe('memory');
});

test("a nested agent's command waits for strangers, but not for its parent or for those who wait for that", () => {
  const parent = jobLease({ expectedBytes: 6 * GiB });
  const behindParent = jobLease({ state: 'waiting', expectedBytes: 6 * GiB, overtaken: 99 });
  const nested = { isInside: (job) => job === parent };
  expect(causeOf([parent, behindParent], machine(), nested)).toBeUndefined();
  expect(causeOf([parent, jobLease({ expectedBytes: 6 * GiB })], machine(), nested)).toBe('memory');
});

test.each([
  ['make -j4 2>&1 | tail -20', ['make', '-j4']],
  ['echo start; cd web && npm test', ['cd', 'web', 'npm', 'test']],
])('the peak of `%s` is learned by its heavy words', (line, words) => {
  expect(heavyWordsOf(line)).toEqual(words);
});
