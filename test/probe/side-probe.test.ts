import { expect, test } from 'vitest';
import { HOUR_MS } from '../../src/core/units.ts';
import { SideProbe } from '../../src/probe/side-probe.ts';

test.each([
  [1000, 'reading'],
  [HOUR_MS, undefined],
  [-HOUR_MS, undefined],
])('once the clock has moved by %d ms, a result is %s', async (movedMs, taken) => {
  let now = 2 * HOUR_MS;
  const probe = new SideProbe(
    5000,
    () => now,
    () => {},
  );
  await probe.start(0, async () => 'reading');
  now += movedMs;
  expect(probe.take()).toBe(taken);
});
