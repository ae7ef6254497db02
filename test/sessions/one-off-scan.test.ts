import { expect, test } from 'vitest';
import { DarwinProcessTable } from '../../src/process/darwin/table.ts';
import { scanOrRefuse } from '../../src/sessions/one-off-scan.ts';
import { blind } from '../process/end/fake-kernel.ts';
import { sandbox } from '../support/sandbox.ts';

test('a Mac that refuses `ps`, as under Seatbelt, is not one without sessions', async () => {
  const table = new DarwinProcessTable({ uid: 501, now: Date.now, run: async () => blind(), runSync: blind }, () => {});
  await expect(scanOrRefuse(sandbox().home, table)).rejects.toMatchObject({
    exitCode: 77,
    message: expect.stringContaining('cannot be seen from here'),
  });
});
