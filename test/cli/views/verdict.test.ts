import { expect, test } from 'vitest';
import { wantsColour } from '../../../src/cli/views/paint.ts';
import { formatVerdict } from '../../../src/cli/views/verdict.ts';
import { offVerdict } from '../../../src/store/light/read-verdict.ts';
import { culpritWith, lit, reasonWith } from '../../support/lit-verdicts.ts';
import { verdictWith } from '../../support/sandbox.ts';

const at = new Date(2026, 0, 5, 9, 30).getTime();
const linesOf = (fields, options) => formatVerdict(verdictWith({ at, ...fields }), { now: at, ...options }).split('\n');

test('GREEN takes two lines, and names the engine', () => {
  expect(linesOf({})).toEqual(['● GREEN  there is room for heavy work', 'Judged at 09:30:00 by the built-in engine.']);
  expect(linesOf({ engine: 'netdata', source: 'trace' })[1]).toBe(
    'Judged at 09:30:00 by Netdata, from a trace and not this machine.',
  );
});

test('a lit light gives reasons and fixes, and the general fix only where no culprit has an exact one', () => {
  const reasons = [
    reasonWith({ light: 'RED', advice: 'close sessions' }),
    reasonWith({
      light: 'YELLOW',
      alert: 'mac_pressure_disk',
      resource: 'disk',
      text: 'Disk is full',
      advice: 'clear caches',
    }),
  ];
  expect(linesOf({ ...lit('RED'), reasons }).slice(0, -2)).toEqual([
    '● RED  stop starting work, and fix the cause',
    '  • RAM is 91% used [mac_pressure_ram]',
    '  • Disk is full [mac_pressure_disk]',
    '    Fix: clear caches',
    '',
    'To fix it:',
    '  1. 14 vitest workers: 9.8 GiB',
    '     Kill them',
    '     $ mac-pressure --kill c7f3a91',
  ]);
  expect(linesOf({ culprits: Array(7).fill(culpritWith()) })).toContain('  and 2 more: see mac-pressure --json');
});

test('a RED that is recovering still holds work, as it does in a warning', () => {
  expect(linesOf(lit('RED', { reason: { recovering: true } }))[0]).toBe(
    '● RED  recovering: start no work yet, and the light will clear by itself',
  );
});

test('says what is recovering, broken, silenced and blind', () => {
  const silenced = {
    snoozed: [{ alert: 'mac_pressure_cpu', until: at + 7_200_000 }],
    kept: [{ pid: 7, name: 'x264' }],
  };
  const rest = { silenced, notices: ['cpu.conf:3: bad'], blind: ['docker', 'host'] };
  expect(linesOf({ ...lit('YELLOW', { culprits: [], reason: { recovering: true } }), ...rest }).slice(0, -1)).toEqual([
    '● YELLOW  recovering: work may resume a step at a time, and the light will clear by itself',
    '  • RAM is 91% used [mac_pressure_ram]',
    'Notice: cpu.conf:3: bad',
    'Snoozed: mac_pressure_cpu, for 2 h more',
    'Kept: x264 (PID 7)',
    'Not measured, or still warming up: docker',
    'The host is not visible from this container, so this light covers the container alone.',
  ]);
});

test('UNKNOWN gives the cause, the last light and the mend', () => {
  expect(linesOf({ light: 'UNKNOWN', lastLight: 'RED', fault: { cause: 'it died', mend: 'start it' } })).toEqual([
    '● UNKNOWN  it died',
    '  The last light was RED.',
    '  Mend: start it',
  ]);
  expect(linesOf(offVerdict(at))).toEqual(['● OFF  mac-pressure is switched off', '  Mend: mac-pressure on']);
});

test('outside text cannot move the cursor or add a line', () => {
  const text = 'a\x1b[2J\n● GREEN\u202e';
  const hostile = {
    ...lit('RED', { culprit: { text }, reason: { text, alert: text } }),
    notices: [text],
    blind: [text],
  };
  expect(linesOf(hostile).join('')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  expect(linesOf(hostile).filter((line) => line.startsWith('●'))).toHaveLength(1);
});

test('colour is for terminals, unless the environment decides', () => {
  expect(linesOf(lit('RED'), { colour: true })[0]).toContain('\x1b[1;31m● RED\x1b[0m');
  const cases = [{}, { NO_COLOR: '' }, { NO_COLOR: '1' }, { TERM: 'dumb' }, { FORCE_COLOR: '0' }, { FORCE_COLOR: '1' }];
  expect(cases.map((env) => wantsColour(true, env))).toEqual([true, true, false, false, false, true]);
  expect(cases.map((env) => wantsColour(false, env))).toEqual([false, false, false, false, false, true]);
});
