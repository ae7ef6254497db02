import { expect, test } from 'vitest';
import { jobFloorOf, leastBlamedBytes, momentOf, nextJobLookMs } from '../../src/admission/job/floor.ts';
import { BrakeRules } from '../../src/brake/rules.ts';
import { GiB, MiB } from '../../src/core/units.ts';
import { CONFIG, lit, machine } from '../admission/builders.ts';

const leaving = (leftMiB, { swapMiB = 0, swapGrows, ramBytes = 16 * GiB, verdict } = {}) =>
  machine({ ramBytes, left: { ramBytes: leftMiB * MiB, swapBytes: swapMiB * MiB, swapGrows } }, verdict);

/** Each look, 2 s after the last, is the job's MiB, the machine's, whether an older job runs, and whether a rival is larger. */
function actionsAt(looks, { policy, othersMs = 120_000, ...options } = {}) {
  const rules = new BrakeRules();
  return looks.map(([held, left, hasElder = false, hasLargerRival = false], index) => {
    const conditions = leaving(left, options);
    const moment = momentOf(conditions, jobFloorOf(conditions, { ...CONFIG.run, ...policy }), index * 2000);
    const job = { key: 'job', bytes: held * MiB, startedAt: 0, isEndable: true, job: { hasElder, hasLargerRival } };
    const patience = { endAfterMs: 0, othersMs, leastEndedBytes: leastBlamedBytes(conditions, moment.floorBytes) };
    const action = rules.decide(moment, [job], patience)[0]?.action ?? '-';
    if (action === 'end') rules.afterStop(job.key);
    return action;
  });
}

const stopsAt = (looks, options) => actionsAt(looks, options).indexOf('end');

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
  ['the same, once it grows again', [[900, 5000], [100, 1000], [900, 200], [905, 50], [915, 40]], 4],
  ['a small job that grows, while half of the floor is left', [[10, 700], [550, 160]], -1],
  ['a build that goes back to its earlier size', [[900, 5000], [100, 950], [900, 150]], -1],
  ['the same, once half of the floor is gone', [[900, 5000], [100, 949], [900, 149]], 2],
  ['a job that grows a little while another program takes the rest', [[8000, 2000], [8020, 200], [8030, 100]], -1],
  ['a slow leak beside programs that come and go', Array.from({ length: 40 }, (_, n) => [8000 + 3 * n, 300 - 3 * n - 60 * (n % 2)]), 28],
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

// biome-ignore format: one story a line
test.for([
  ['room comes back', [[2048, 3000, true]], '- resume'],
  ['the older job ends', [[2048, 250]], '- resume'],
  ['others have left half of the floor, and is not ended for them', [[2048, 149, true], [2060, 137, true], [2060, 20]], '- resume - -'],
  ['they have left a quarter, if that job is larger', [[2048, 149, true, true], [2048, 74, true, true]], '- - end'],
  ['they have left too little to catch it again', [[2048, 40, true]], '- end'],
  ['its turn comes, and it levels off', [[2048, 250], [2100, 198], [2100, 198]], '- resume - -'],
  ['its turn comes, and it uses up the reserve', [[2048, 250], [2100, 198, true], [2200, 98, true]], '- resume - end'],
])('beside an older job, it waits until %s', ([, later, actions]) => {
  const looks = [[1024, 1224, true], [2048, 200, true], [2048, 200, true], ...later];
  expect(actionsAt(looks).join(' ')).toBe(`- pause ${actions}`);
});

// biome-ignore format: one story a line
test.for([
  ['that one does, though late', [[800, 200], [900, 100], [910, 20], [920, 3000]], '- - - -'],
  ['that one does not', [[800, 200], [900, 100], [930, 70], [940, 60]], '- - - end'],
  ['it would itself take the rest meanwhile', [[970, 30]], 'end'],
])('a job that grows lets a larger one give way first: %s', ([, later, actions]) => {
  const looks = [[700, 300], ...later].map((look) => [...look, false, true]);
  expect(actionsAt(looks).join(' ')).toBe(`- ${actions}`);
});

// biome-ignore format: one story a line
test.for([
  ['its other workers grow on', [[8150, 150], [8170, 130]], '- end'],
  ['they grew faster than the stop freed', [[8250, 50]], 'end'],
  ['they level off', [[8150, 150], [8150, 150]], '- -'],
  ['others take what the stop freed', [[8150, 100], [8150, 50]], '- -'],
  ['it has given back what it took, and tidies up', [[100, 100], [130, 70]], '- -'],
])('after a stop, %s', ([, later, actions]) => {
  expect(actionsAt([[8000, 300], [8200, 100], ...later]).join(' ')).toBe(`- end ${actions}`);
});

test('it waits for an older job only so long, and not at all below the reserve', () => {
  const waiting = [[1024, 1224, true], ...Array(4).fill([2048, 200, true])];
  expect(actionsAt(waiting, { othersMs: 6000 }).join(' ')).toBe('- pause - - resume');
  expect(actionsAt([waiting[0], [2108, 140, true]])).toEqual(['-', 'end']);
});

test('looks come sooner as the floor nears', () => {
  const [far, near, at] = [9000, 300 + 1536, 300].map((left) => nextJobLookMs(leaving(left), CONFIG.run));
  expect([far, near, nextJobLookMs(machine(null), CONFIG.run)]).toEqual([1000, 375, 1000]);
  expect(at).toBe(process.platform === 'darwin' ? 500 : 50);
});
