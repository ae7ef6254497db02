import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLineages, spawnersFirst } from '../../../src/process/end/lineage.ts';
import { fakeKernel } from './fake-kernel.ts';

test('reads each generation once, and gives ancestors nearest first', () => {
  const kernel = fakeKernel({ 10: {}, 11: { ppid: 10 }, 12: { ppid: 11 }, 13: { ppid: 11 } });
  expect([...readLineages([12, 13, 10, 99], kernel)]).toEqual([
    [12, [11, 10, 1]],
    [13, [11, 10, 1]],
    [10, [1]],
    [99, []],
  ]);
  expect(kernel.asked).toEqual([
    [12, 13, 10, 99],
    [11, 1],
  ]);
});

test('ends at a circle of parents', () => {
  expect(readLineages([10], fakeKernel({ 10: { ppid: 11 }, 11: { ppid: 10 } })).get(10)).toEqual([11]);
});

test('puts every process in a later wave than its ancestors, in any tree', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(), fc.boolean()), { maxLength: 30 }), (nodes) => {
      const parentOf = ([choice], n) => (choice % (n + 1) === n ? 1 : 10 + (choice % (n + 1)));
      const kernel = fakeKernel(Object.fromEntries(nodes.map((node, n) => [10 + n, { ppid: parentOf(node, n) }])));
      const pids = nodes.flatMap(([, isListed], n) => (isListed ? [10 + n] : [])).reverse();
      const lineages = readLineages(pids, kernel);
      const waves = spawnersFirst(
        pids.map((pid) => ({ pid })),
        lineages,
      );
      const waveOf = (pid) => waves.findIndex((wave) => wave.some((member) => member.pid === pid));
      expect(waves.flat()).toHaveLength(pids.length);
      for (const pid of pids)
        expect(waveOf(pid)).toBe(lineages.get(pid).filter((above) => pids.includes(above)).length);
    }),
  );
});

test('leaves no empty wave, and takes one without a lineage first', () => {
  const lineages = new Map([[12, [11, 10]]]);
  expect(spawnersFirst([{ pid: 12 }, { pid: 11 }, { pid: 10 }], lineages)).toEqual([
    [{ pid: 11 }, { pid: 10 }],
    [{ pid: 12 }],
  ]);
});
