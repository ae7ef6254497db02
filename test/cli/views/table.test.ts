import { expect, test } from 'vitest';
import { tableLines } from '../../../src/cli/views/table.ts';

test("a table's columns line up under wide names", async () => {
  const rows = [
    ['PROJECT', 'PID', 'NOTE'],
    ['我的商店', '7', 'a'],
    ['🚀', '1234', ''],
  ];
  expect(await tableLines(rows, [1])).toEqual(['PROJECT    PID  NOTE', '我的商店     7  a', '🚀        1234']);
});
