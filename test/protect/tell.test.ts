import { expect, test, vi } from 'vitest';
import { sendNotification } from '../../src/notify/send.ts';
import { createTeller } from '../../src/protect/tell.ts';
import { sandbox } from '../support/sandbox.ts';

vi.mock('../../src/notify/send.ts');

test('a passing notice silences the next of its own type, and no other', () => {
  const tell = createTeller(sandbox().home, () => ({}));
  for (const type of ['paused', 'swept', 'paused', 'swept'])
    tell({ type, text: type, notice: { title: type, urgency: 'passing' } });
  expect(vi.mocked(sendNotification).mock.calls.map(([, , text]) => text)).toEqual(['paused', 'swept']);
});
