import { expect, test } from 'vitest';
import { isSwapping, nextLookMs, StopRule } from '../../../src/admission/job/stop-rules.ts';
import { GiB, MiB } from '../../../src/core/units.ts';
import { CONFIG, lit, machine } from '../builders.ts';

const leaving = (leftMiB, { swapMiB = 0, swapGrows, ramBytes = 16 * GiB, verdict } = {}) =>
  machine({ ramBytes, left: { ramBytes: leftMiB * MiB, swapBytes: swapMiB * MiB, swapGrows } }, verdict);

/** Each look is the job's MiB and the machine's. Returns the index of the look that stops it, or -1. */
function stopsAt(looks, { policy, ...options } = {}) {
  const rule = new StopRule({ ...CONFIG.run, ...policy });
  return looks.findIndex(([held, left, kind]) => rule.judge({ bytes: held * MiB, kind }, leaving(left, options)));
}

// biome-ignore format: one story a line
test.for([
  ['a build that fits, however fast it grows', [[0, 9000], [8700, 300]], -1],
  ['a steady job while others take the rest', [[8000, 5000], [8000, 200], [8010, 0]], -1],
  ['a job that starts on a full machine and stays as it is', [[500, 100], [500, 50]], -1],
  ['a slow leak', [[8000, 310], [8050, 260], [8074, 236], [8075, 235]], 3],
  ['a fast leak, at the first look under the floor', [[7000, 1200], [7901, 299]], 1],
  ['a leak that begins after others have filled the machine', [[100, 5000], [100, 200], [175, 125], [250, 50]], 3],
  ['a small job that takes its share once on a machine that others have filled', [[10, 240], [110, 140], [110, 20]], -1],
  ['a leak that begins in the last half of the floor', [[10, 5000], [10, 140], [60, 90], [90, 60]], 3],
  ['a small job that has stopped growing when others take the rest', [[10, 700], [550, 160], [551, 100], [551, 20]], -1],
  ['a build that is back at its earlier size when others take the rest', [[900, 5000], [100, 1000], [900, 200], [901, 50]], -1],
  ['the same, once it grows again', [[900, 5000], [100, 1000], [900, 200], [905, 50], [910, 45]], 4],
  ['a small job that grows, while half of the floor is left', [[10, 700], [550, 160]], -1],
  ['a build that goes back to its earlier size', [[900, 5000], [100, 950], [900, 150]], -1],
  ['the same, once half of the floor is gone', [[900, 5000], [100, 949], [900, 149]], 2],
  ['a jump that is only another way of measuring', [[900, 400, 'resident'], [5000, 100, 'footprint'], [5100, 100, 'footprint']], 2],
])('%s', ([, looks, index]) => {
  expect(stopsAt(looks)).toBe(index);
});

// biome-ignore format: a table of looks
const LEAK = [[100, 1000], [900, 200], [1050, 50]];
const LARGE_LEAK = LEAK.map(([held, left]) => [held + 4000, left]);

test('the floor is a twentieth of a small machine, or what is set', () => {
  expect(stopsAt(LEAK, { ramBytes: GiB })).toBe(2);
  expect(stopsAt(LEAK, { policy: { stopBelow: 0 } })).toBe(-1);
});

test.for([
  [{}, -1],
  [lit('RED', 'memory', { alert: 'mac_pressure_memory_running_out' }), -1],
  [lit('RED', 'memory', { alert: 'mac_pressure_ram' }), -1],
  [lit('RED', 'memory', { alert: 'mac_pressure_swap_in', recovering: true }), -1],
  [lit('YELLOW', 'memory', { alert: 'mac_pressure_swap_in' }), -1],
  [lit('RED', 'memory', { alert: 'mac_pressure_swap_in' }), 1],
  [lit('RED', 'memory', { alert: 'mac_pressure_memory_stall' }), 1],
  [lit('RED', 'memory', { alert: 'mac_pressure_kernel_pressure' }), 1],
])('free swap is room until the machine thrashes, case %#', ([verdict, index]) => {
  expect(stopsAt(LARGE_LEAK, { swapMiB: 4000, verdict })).toBe(index);
});

test.for([{ swapMiB: 4000 }, { swapGrows: true }])("others' thrashing stops no small job that can swap: %j", (swap) => {
  const options = { ...swap, verdict: lit('RED', 'memory', { alert: 'mac_pressure_swap_in' }) };
  expect([stopsAt(LEAK, options), stopsAt(LARGE_LEAK, options)]).toEqual([-1, 1]);
});

test('only its line stops a job when memory is not measured at first hand', () => {
  const rule = new StopRule(CONFIG.run, 2 * GiB);
  const judge = (bytes) => rule.judge({ bytes }, machine({ availableBytes: 0 }));
  expect([0, 2 * GiB, 3 * GiB].map(judge)).toEqual([
    undefined,
    undefined,
    'the job holds 3.0 GiB, past its line of 2.0 GiB',
  ]);
});

test('looks come sooner as the floor nears', () => {
  const [far, near, at] = [9000, 300 + 1536, 300].map((left) => nextLookMs(leaving(left), CONFIG.run));
  expect([far, near, nextLookMs(machine(null), CONFIG.run)]).toEqual([1000, 375, 1000]);
  expect(at).toBe(process.platform === 'darwin' ? 500 : 50);
  expect([300, 299].map((left) => isSwapping(leaving(left, { swapMiB: 999 }), CONFIG.run))).toEqual([false, true]);
});
