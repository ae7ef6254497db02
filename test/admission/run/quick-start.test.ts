import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePlainArguments } from '../../../src/admission/run/plain-arguments.ts';
import { GiB, MiB } from '../../../src/core/units.ts';

test('reads the plain spelling of the arguments, where the last of an option wins', () => {
  const words = '--memory 9g --memory 1GiB --max-memory 2MB --timeout 0 -- make --memory --';
  const request = { argv: ['make', '--memory', '--'], memoryBytes: GiB, maxMemoryBytes: 2 * MiB, timeoutMs: 0 };
  expect(parsePlainArguments(words.split(' '))).toEqual(request);
  expect(parsePlainArguments(['--timeout', '20', '--', 'a'])).toEqual({ argv: ['a'], timeoutMs: 20_000 });
});

test.for([
  '',
  '--',
  'make',
  '--help',
  '--memory',
  '--memory 4 -- a',
  '--memory 1g a',
  '--timeout 5m -- a',
  '--timeout -1 -- a',
])('leaves "%s" to the full parser', (words) => {
  expect(parsePlainArguments(words ? words.split(' ') : [])).toBeUndefined();
});

test('any words are left to the full parser, or give amounts and the command exactly as typed', () => {
  const word = fc.oneof(fc.constantFrom('--', '--memory', '--timeout', '1g', '20', '', 'constructor'), fc.string());
  const option = fc.tuple(fc.constantFrom('--memory', '--max-memory', '--timeout', '__proto__'), word);
  fc.assert(
    fc.property(fc.array(option, { maxLength: 2 }), fc.array(word), (options, command) => {
      const request = parsePlainArguments([...options.flat(), '--', ...command]);
      if (!request) return options.length > 0 || !command[0];
      const { argv, ...amounts } = request;
      expect(argv).toEqual(command);
      expect(Object.values(amounts).every((amount) => Number.isFinite(amount) && amount >= 0)).toBe(true);
    }),
    { numRuns: 300 },
  );
});
