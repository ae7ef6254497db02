import { expect, test } from 'vitest';
import { Alarm } from '../../src/core/alarm.ts';
import { waitAtMost } from '../../src/core/cadence.ts';
import { HOUR_MS } from '../../src/core/units.ts';

test('a ring between two sleeps is not lost, and ends only the next one', async () => {
  const alarm = new Alarm();
  alarm.ring();
  await alarm.sleep(HOUR_MS);

  const sleeping = alarm.sleep(HOUR_MS).then(() => 'woken');
  expect(await waitAtMost(20, sleeping)).toBeUndefined();
  alarm.ring();
  expect(await sleeping).toBe('woken');
});
