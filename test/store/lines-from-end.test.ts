import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KiB, MiB } from '../../src/core/units.ts';
import { linesFromEnd } from '../../src/store/lines-from-end.ts';
import { tempFolder } from '../support/sandbox.ts';

test('a missing file, a folder, a named pipe and a device give nothing', () => {
  const folder = tempFolder();
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  for (const path of [join(folder, 'none'), folder, join(folder, 'pipe'), '/dev/zero']) {
    expect([...linesFromEnd(path, MiB)]).toEqual([]);
  }
});

test('lines come back whole and in reverse, wherever the chunks fall', () => {
  const path = join(tempFolder(), 'lines');
  const lengths = fc.array(fc.constantFrom(0, 1, 7, 128 * KiB - 1, 128 * KiB, 300 * KiB), { maxLength: 6 });
  fc.assert(
    fc.property(lengths, (sizes) => {
      const lines = sizes.map((size, index) => 'éñüçøß'[index].repeat(size));
      writeFileSync(path, lines.join('\n'));
      expect([...linesFromEnd(path, 8 * MiB)].map(String).join() === lines.filter(Boolean).reverse().join()).toBe(true);
    }),
    { numRuns: 30 },
  );
});
