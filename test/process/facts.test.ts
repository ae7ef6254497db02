import { expect, test } from 'vitest';
import { isKept } from '../../src/process/facts.ts';

test('a process stays kept through exec, but the next owner of its PID is not', () => {
  const kept = [{ pid: 7, identity: 'b-n-7-100-sh' }];
  expect(isKept(kept, { pid: 7, identity: 'b-n-7-100-node' })).toBe(true);
  expect(isKept(kept, { pid: 7, identity: 'b-n-7-101-sh' })).toBe(false);
  expect(isKept(kept, { pid: 7 })).toBe(false);
});
