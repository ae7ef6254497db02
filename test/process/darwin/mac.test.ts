import { expect, test } from 'vitest';
import { runCommand } from '../../../src/process/darwin/mac.ts';

test('the runner gives what a failing command printed, and gives up on one that hangs or is missing', async () => {
  expect(await runCommand('/bin/sh', ['-c', 'echo $LC_ALL; exit 1'], 60_000)).toBe('C\n');
  await expect(runCommand('/bin/sleep', ['60'], 50)).rejects.toThrow('/bin/sleep gave no answer in 0.05 s');
  await expect(runCommand('/no/such', [], 60_000)).rejects.toMatchObject({ code: 'ENOENT' });
});
