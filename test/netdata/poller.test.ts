import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Poller } from '../../src/netdata/poller.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test('a Netdata that is slow to start is a notice only after its warm-up', async () => {
  const ask = () => Promise.reject(new Error('It is silent'));
  const poller = new Poller({ ask, next: () => 500, onChange: () => {}, mend: 'Wait' });
  poller.expect([], 'linux', 10_000);
  poller.pollIn(0);
  await vi.advanceTimersByTimeAsync(9900);
  expect(poller.notices()).toEqual([]);
  await vi.advanceTimersByTimeAsync(600);
  expect(poller.notices()).toEqual(['It is silent. The built-in engine keeps the light. Wait']);
});
