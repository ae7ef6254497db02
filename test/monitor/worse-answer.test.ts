import { expect, test } from 'vitest';
import { worseOf } from '../../src/monitor/worse-answer.ts';
import { raisedAlerts } from '../../src/verdict/reasons.ts';
import { alertOn } from '../verdict/blame.ts';

const STATUS = { '?': 'UNINITIALIZED', '-': 'CLEAR', W: 'WARNING', C: 'CRITICAL' };
/** One alert for each letter. */
const answerOf = (letters) => [...letters].map((letter, n) => alertOn(`c${n}`, 'memory', { status: STATUS[letter] }));

test.for([
  ['C-', '', 'C-', 'builtin'],
  ['??', '', '??', 'builtin'],
  ['--', '??', '--', 'builtin'],
  ['?-', '--', '--', 'netdata'],
  ['C-', 'C-', 'C-', 'netdata'],
  ['C-', 'WW', 'CW', 'builtin'],
  ['WW', 'C?', 'CW', 'netdata'],
  ['-', '-C', '-C', 'netdata'],
])('the built-in engine says %s and Netdata "%s": %s, by %s', ([builtin, netdata, both, engine]) => {
  expect(worseOf(answerOf(builtin), answerOf(netdata))).toEqual({ engine, alerts: answerOf(both) });
});

test('the engine that holds an alert says whether it is only waiting to clear', () => {
  const says = (status, calmSince) => [
    alertOn('ram', 'memory', { status }),
    alertOn('ram', '', { name: 'mac_pressure_ram_calm_since', status: 'UNDEFINED', value: calmSince, isFeeder: true }),
  ];
  const isRecovering = (...answers) => Boolean(raisedAlerts(worseOf(...answers).alerts, [])[0].reason.recovering);
  expect(isRecovering(says('CLEAR', 5), says('WARNING', 0))).toBe(false);
  expect(isRecovering(says('CLEAR', 0), says('WARNING', 5))).toBe(true);
  expect(isRecovering(says('WARNING', 0), says('WARNING', 5))).toBe(false);
});
