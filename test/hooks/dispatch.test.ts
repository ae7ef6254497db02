import { expect, test, vi } from 'vitest';
import { dispatch } from '../../src/hooks/dispatch.ts';

const working = {
  guard: async () => ({ context: 'guard' }),
  continuity: async () => ({ context: 'continuity' }),
  warning: () => ({ context: 'warning' }),
};
const answered = async (...args) => (await dispatch(...args)).flatMap(({ context }) => context ?? []);

test.each([
  [{ event: 'UserPromptSubmit' }, 'RED', []],
  [{ event: 'SessionStart' }, 'GREEN', ['continuity']],
  [{ event: 'SessionEnd' }, 'GREEN', ['guard', 'continuity']],
  [{ event: 'SubagentStart' }, 'GREEN', ['guard']],
  [{ event: 'PostToolUseFailure', tool: 'spawn' }, 'GREEN', ['guard']],
  [{ event: 'PreToolUse', tool: 'shell', command: 'make' }, 'RED', ['guard']],
  [{ event: 'PreToolUse', tool: 'shell', command: 'make' }, 'YELLOW', []],
  [{ event: 'PreToolUse', tool: 'shell', command: 'ls' }, 'RED', []],
  [{ event: 'PostToolUse', tool: 'shell', command: 'make' }, 'RED', []],
])('%j while %s also goes to %j', async (call, light, others) => {
  expect(await answered(call, light, working)).toEqual(['warning', ...others]);
});

test('a handler that throws or hangs costs only its own reply', async () => {
  const complaints = vi.spyOn(console, 'error').mockImplementation(() => {});
  const fail = () => {
    throw new Error('broken');
  };
  const stop = { event: 'Stop' };
  expect(await answered(stop, 'RED', { ...working, guard: fail, continuity: () => new Promise(() => {}) }, 20)).toEqual(
    ['warning'],
  );
  expect(await answered(stop, 'RED', { ...working, warning: fail })).toEqual(['guard', 'continuity']);
  expect(complaints).toHaveBeenCalledWith('mac-pressure: the guard was skipped: broken');
  complaints.mockRestore();
});
