import { expect, test } from 'vitest';
import { activeReasons, isMemoryRed } from '../../src/core/verdict.ts';
import { verdictWith } from '../support/sandbox.ts';

const reasons = [
  { alert: 'disk', resource: 'disk', light: 'RED' },
  { alert: 'clearing', resource: 'memory', light: 'RED', recovering: true },
  { alert: 'ram', resource: 'memory', light: 'YELLOW' },
];

test.each([
  ['RED', {}, ['disk', 'ram']],
  ['RED', { resource: 'memory' }, ['ram']],
  ['RED', { light: 'RED' }, ['disk']],
  ['RED', { resource: 'memory', light: 'RED' }, []],
  ['UNKNOWN', {}, []],
])('the active reasons on %s, of %j', (light, only, alerts) => {
  expect(activeReasons(verdictWith({ light, reasons }), only).map(({ alert }) => alert)).toEqual(alerts);
});

test('memory is RED only by a memory alert that is RED itself, and not clearing', () => {
  expect(isMemoryRed(verdictWith({ light: 'RED', reasons }))).toBe(false);
  expect(isMemoryRed(verdictWith({ light: 'RED', reasons: [{ ...reasons[2], light: 'RED' }] }))).toBe(true);
});
