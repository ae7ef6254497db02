import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { hasTerminal, say } from '../../../src/admission/run/streams.ts';

vi.mock('node:fs', async (original) => ({
  ...(await original()),
  closeSync: vi.fn(),
  openSync: vi.fn(),
  writeSync: vi.fn(),
}));

afterEach(() => vi.resetAllMocks());

function fail() {
  throw new Error('closed');
}

test('speaks on standard error under its own name, and bears a closed stream', () => {
  writeSync.mockImplementation(fail);
  say('waiting');
  expect(writeSync.mock.calls).toEqual([[2, 'mac-pressure: waiting\n']]);
});

test('has a terminal when the controlling one opens, which it neither waits for nor keeps', () => {
  openSync.mockReturnValueOnce(9).mockImplementation(fail);
  expect([hasTerminal(), hasTerminal(), closeSync.mock.calls]).toEqual([true, false, [[9]]]);
  expect(openSync).toHaveBeenCalledWith('/dev/tty', constants.O_RDONLY | constants.O_NONBLOCK);
});
