import { expect, test } from 'vitest';
import { waitForRoom } from '../../../src/admission/run/wait-for-room.ts';

async function wait(holdAt, timeoutMs) {
  let waitedMs = 0;
  const said = [];
  const clock = { nowMs: () => 5000 + waitedMs, sleep: async (ms) => (waitedMs += ms) };
  const ask = async () => holdAt(waitedMs) && { cause: holdAt(waitedMs), text: holdAt(waitedMs) };
  const hold = await waitForRoom(ask, timeoutMs, (text) => said.push(text), clock);
  return { hold: hold?.cause, said, waitedMs };
}

test('says nothing when there is room', async () => {
  expect(await wait(() => undefined, 0)).toEqual({ hold: undefined, said: [], waitedMs: 0 });
});

test('says each cause, and again every 30 s', async () => {
  const holdAt = (ms) => (ms < 45_000 ? (ms === 10_000 ? 'load' : 'memory') : undefined);
  expect((await wait(holdAt, 60_000)).said).toEqual([
    'waiting up to 60 s: memory',
    expect.stringMatching(/has not started.*do not start it again/),
    'waiting up to 50 s: load',
    'waiting up to 30 s: memory',
    'starting after 45 s',
  ]);
});

test('gives up on time', async () => {
  expect(await wait(() => 'light', 1100)).toMatchObject({ hold: 'light', waitedMs: 1100 });
  expect(await wait(() => 'light', 0)).toEqual({ hold: 'light', said: [], waitedMs: 0 });
});
