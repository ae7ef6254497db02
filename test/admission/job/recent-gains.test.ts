import { expect, test } from 'vitest';
import { RecentGains } from '../../../src/admission/job/recent-gains.ts';
import { MiB } from '../../../src/core/units.ts';

const row = (pid, ppid, mebibytes, isFork = false) => ({ pid, ppid, memoryBytes: mebibytes * MiB, isFork });

/** The job's first process leaks or not, beside the branch below PID 2. */
test.for([
  ['a steady server', 10, () => [row(2, 1, 900)], 0],
  ['a loop with a process for each file', 10, (n) => [row(2, 1, 1), row(100 + n, 2, 100)], 0],
  [
    'a server that started after an earlier peak',
    10,
    (n) => [row(3, 1, n < 5 ? 900 : 0), ...(n > 9 ? [row(2, 1, 100)] : [])],
    0,
  ],
  ['a server that forks for each request', 10, (n) => [row(2, 1, 100), row(100 + n, 2, 100, true)], 0],
  ['a leak', 0, (n) => [row(2, 1, 10 * n)], 1],
  ['a leak in a fork', 0, (n) => [row(2, 1, 50), row(3, 2, 50 + 10 * n, true)], 1],
  [
    'one of a pool of four forks',
    0,
    (n) => [row(2, 1, 10 * n), ...[3, 4, 5].map((pid) => row(pid, 1, 5 + 10 * n, true))],
    0.25,
  ],
  ['one of two leaks', 10, (n) => [row(2, 1, 10 * n)], 0.5],
])("the share of a job's growth that is %s's", ([, leak, branchAt, share]) => {
  const gains = new RecentGains();
  for (let n = 0; n < 40; n++) gains.see([row(1, 0, 5 + leak * n), ...branchAt(n)]);
  expect(gains.shareOf([2])).toBe(share);
});

test('each of many workers is a grower, the largest first, but no shell and nothing steady', () => {
  const workers = Array.from({ length: 40 }, (_, index) => 10 + index);
  const treeAt = (n) => [row(1, 0, 900), row(2, 1, n / 20), ...workers.map((pid) => row(pid, 2, pid + n / 4))];
  const gains = new RecentGains();
  for (let n = 0; n <= 40; n++) gains.see(treeAt(n));
  expect(gains.growersIn(treeAt(40)).map(({ pid }) => pid)).toEqual(workers.toReversed());
});

test.for([
  [-10, [5]],
  [50, [5]],
  [100, [5, 4]],
  [900, [5, 4, 3]],
])('%i MiB under the floor, as few of the largest growers go as make that up', ([short, pids]) => {
  const gains = new RecentGains();
  const treeAt = (size) => [row(1, 0, 5), row(2, 1, 500), ...[3, 4, 5].map((pid) => row(pid, 1, size + pid))];
  for (const size of [20, 40, 60]) gains.see(treeAt(size), short * MiB);
  expect(gains.fewestIn(treeAt(60)).map(({ pid }) => pid)).toEqual(pids);
});
