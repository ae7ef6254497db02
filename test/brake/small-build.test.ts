import { expect, test } from 'vitest';
import { BrakeRules } from '../../src/brake/rules.ts';
import { MiB } from '../../src/core/units.ts';

/** Each look is the job's MiB and the machine's, with a floor of 300. Gives the look at which the job is ended. */
function stopsAt(looks) {
  const rules = new BrakeRules();
  return looks.findIndex(([held, left], index) => {
    const moment = { at: index * 1000, leftBytes: left * MiB, floorBytes: 300 * MiB };
    const job = { key: 'job', bytes: held * MiB, startedAt: 0, isEndable: true, job: {} };
    return rules.decide(moment, [job], { endAfterMs: 0, othersMs: 0, leastEndedBytes: 0 })[0]?.action === 'end';
  });
}

// biome-ignore format: one story a line
test.for([
  ['a small build that returns to its peak beside a leak', [[200, 900], [20, 400], [20, 290], [20, 250], [200, 60]], -1],
  ['a small job that passes its peak', [[100, 900], [20, 400], [20, 290], [20, 250], [200, 60]], 4],
  ['a job that was large before', [[2000, 900], [20, 400], [20, 290], [20, 250], [200, 60]], 4],
])('%s', ([, looks, expected]) => {
  expect(stopsAt(looks)).toBe(expected);
});
