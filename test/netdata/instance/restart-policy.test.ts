import { expect, test } from 'vitest';
import { RestartPolicy } from '../../../src/netdata/instance/restart-policy.ts';

const WELL = { hasEnded: false, hasPlugin: true, isHealthy: true, hasFault: false };

function secondsToRestart(policy, trouble, stepMs = 1000) {
  let looks = 0;
  while (!policy.wantsRestart({ ...WELL, isHealthy: false, ...trouble }, 5e6 + looks * stepMs) && looks < 99) looks++;
  policy.restarted();
  return looks;
}

test.for([
  [{ hasEnded: true }, 0],
  [{ hasPlugin: false }, 4],
  [{ hasFault: true }, 10],
  [{}, 99],
])('a Netdata that worked and now has %o is replaced after %d s', ([trouble, seconds]) => {
  const policy = new RestartPolicy();
  for (const [at, health] of [WELL, { ...WELL, hasFault: true }, { ...WELL, hasFault: true }, WELL].entries()) {
    expect(policy.wantsRestart(health, at * 1000)).toBe(false);
  }
  expect([secondsToRestart(policy, trouble), secondsToRestart(policy, { hasEnded: true })]).toEqual([seconds, 0]);
});

test('failed starts are tried ever more slowly, and time asleep does not count', () => {
  const policy = new RestartPolicy();
  expect(Array.from({ length: 7 }, () => secondsToRestart(policy, { hasEnded: true }))).toEqual([
    0, 1, 4, 9, 16, 25, 36,
  ]);
  expect([secondsToRestart(policy, { hasFault: true }), secondsToRestart(policy, { hasFault: true }, 1e6)]).toEqual([
    45, 8,
  ]);
});
