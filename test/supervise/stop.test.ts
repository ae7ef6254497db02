import { expect, test } from 'vitest';
import { treeWalker } from '../../src/agents/sessions/tree.ts';
import { withEndedRoot } from '../../src/supervise/stop.ts';
import { processWith } from '../agents/sessions/builders.ts';

const orphan = (pid, kind, identity = `b-n-${pid}-50-x`, owner = 10) => processWith(pid, 1, kind, { owner, identity });

function leftovers(processes) {
  const table = withEndedRoot(processes, 'b-n-10-50', 501);
  return table[0]
    ? treeWalker(table)(table[0])
        .members.slice(1)
        .map(({ pid }) => pid)
    : [];
}

test("a crashed agent's leftovers are its own orphans: no server, and nothing of another session or boot", () => {
  const processes = [
    orphan(11, 'test'),
    processWith(12, 11, 'other', { owner: 10, identity: 'b-n-12-60-x' }),
    orphan(13, 'server'),
    orphan(14, 'test', 'b-n-14-49-x'),
    orphan(15, 'test', 'later-n-15-60-x'),
    orphan(16, 'test', 'b-other-16-60-x'),
    orphan(17, 'test', undefined, 99),
  ];
  expect(leftovers(processes)).toEqual([11, 12]);
  expect(leftovers([...processes, processWith(10, 1, 'agent', { zombie: true })])).toEqual([11, 12]);
});

test('it has none once its PID belongs to another process', () => {
  expect(leftovers([orphan(11, 'test'), processWith(10, 1, 'agent', { identity: 'b-n-10-50-y' })])).toEqual([]);
});
