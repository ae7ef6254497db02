import { describe, expect, test } from 'vitest';
import { Ramp, StopLine } from '../../../src/admission/batch/ramp.ts';
import { GiB, MiB } from '../../../src/core/units.ts';
import { CONFIG, lit, machine, roomWith } from '../builders.ts';

const modest = roomWith({ availableBytes: 3 * GiB });

/** The seconds at which jobs start, when none ends. */
function startTimes(room) {
  const ramp = new Ramp(CONFIG.batch);
  const times = [];
  for (let second = 100; second < 200; second++) {
    if (!ramp.allows(times.length, room, second * 1000)) continue;
    times.push(second - 100);
    ramp.started(times.length, second * 1000);
  }
  return times;
}

describe('the ramp', () => {
  test.for([
    [{ availableBytes: 6000 * MiB, load1: 2 }, [0, 2, 4]],
    [{ availableBytes: 5999 * MiB, load1: 2 }, [0, 10, 20]],
    [{ availableBytes: 6000 * MiB, load1: 2.1 }, [0, 10, 20]],
    [{ availableBytes: 6000 * MiB, load1: undefined }, [0, 10, 20]],
  ])('with %j starts jobs at %j s', ([room, times]) => {
    expect(startTimes(roomWith(room))).toEqual(times);
  });

  test('refills a place at once, and short jobs still earn the next', () => {
    const ramp = new Ramp(CONFIG.batch);
    ramp.started(1, 0);
    expect(ramp.allows(0, modest, 1)).toBe(true);
    ramp.started(1, 9000);
    expect(ramp.allows(1, modest, 10_000)).toBe(true);
    ramp.started(2, 10_000);
    ramp.started(1, 10_001);
    expect([1, 2].map((running) => ramp.allows(running, modest, 10_002))).toEqual([true, false]);
  });

  test('begins again from one after a hold', () => {
    const ramp = new Ramp(CONFIG.batch);
    ramp.started(3, 0);
    ramp.held(0);
    ramp.started(1, 50_000);
    ramp.held(1);
    expect([59_999, 60_000].map((now) => ramp.allows(1, modest, now))).toEqual([false, true]);
  });
});

describe('the stop line', () => {
  test.for([
    [machine({ ramBytes: 10 * GiB, availableBytes: GiB }), undefined],
    [machine({ ramBytes: 10 * GiB, availableBytes: 0.9 * GiB }), '91% of RAM is used, past 90%'],
    [machine({ usedBytes: 15 * GiB }), '94% of RAM is used, past 90%'],
    [machine({ ramBytes: 2 * GiB, availableBytes: 500 * MiB }), undefined],
    [machine({ ramBytes: 2 * GiB, availableBytes: 499 * MiB }), '499 MiB is left, under 500 MiB'],
    [machine(null, lit('RED')), 'memory is RED'],
    [machine({}, lit('RED', 'disk')), undefined],
    [machine(null), undefined],
  ])('case %#', ([conditions, why]) => {
    expect(new StopLine(CONFIG.batch).crossed(conditions, 1, 0)).toBe(why);
  });

  test('load must stay high', () => {
    const line = new StopLine(CONFIG.batch);
    const at = (second, load1, running = 1) => line.crossed(machine({ load1 }), running, second * 1000);
    expect([at(0, 13), at(29, 13), at(30, 12), at(31, 13), at(60, 13)].filter(Boolean)).toEqual([]);
    expect(at(61, 13)).toBe('load has stayed above 3 times 4 cores for 30 s');
    expect(at(62, 13, 0)).toBeUndefined();
  });
});
