import { expect, test } from 'vitest';
import { isolated } from '../../src/hooks/answer.ts';

test('a handler that throws or hangs gives an empty reply', async () => {
  const fail = () => {
    throw new Error('broken');
  };
  const handlers = [fail, async () => fail(), () => new Promise(() => {}), () => ({ context: 'said' })];
  const replies = await Promise.all(handlers.map((handle) => isolated('guard', handle, 20)));
  expect(replies).toEqual([{}, {}, {}, { context: 'said' }]);
});
