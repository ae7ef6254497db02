import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { restartOnUpgrade, SERVICE_MARK } from '../../../src/setup/services/restart-on-upgrade.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function stopsAfter(builds) {
  let stops = 0;
  const looks = builds.length - 1;
  restartOnUpgrade(
    () => builds.shift(),
    () => stops++,
  );
  vi.advanceTimersByTime(looks * 10_000);
  return stops;
}

test.each([
  [['a', 'a', 'a'], 0],
  [['a', undefined, 'a', 'b'], 0],
  [['a', 'b', 'b', 'b'], 1],
  [['a', undefined, undefined], 1],
])('a service that finds the builds %j stops %i times', (builds, stops) => {
  process.env[SERVICE_MARK] = '1';
  expect(stopsAfter(builds)).toBe(stops);
  expect(process.env[SERVICE_MARK]).toBeUndefined();
});

test('a monitor in the foreground stays, since nothing would start it again', () => {
  expect(stopsAfter(['a', 'b', 'b'])).toBe(0);
});
