import { expect, test } from 'vitest';
import { TracePlayer } from '../../src/monitor/trace-source.ts';
import { MACHINE as host } from '../support/ticks.ts';

const NOW = 5_000_000;

function playerOf(...parts) {
  const [first, ...rest] = parts.map((part) => ({ v: 1, host, ...part }));
  return new TracePlayer(first, rest.values());
}

test('shifts every time to now, and gives snapshots when they are due', async () => {
  const first = {
    at: 1000,
    processes: [{ pid: 1, startedAt: 400 }],
    sessions: [{ pid: 1, lastActiveAt: 900 }, { pid: 2 }],
  };
  const player = playerOf(first, { at: 4000, cpu: { busySeconds: 1 } }, { at: 5000 }, { at: 60_000 });
  expect(await player.read(NOW)).toEqual([
    {
      v: 1,
      host,
      at: NOW,
      processes: [{ pid: 1, startedAt: NOW - 600 }],
      sessions: [{ pid: 1, lastActiveAt: NOW - 100 }, { pid: 2 }],
    },
  ]);
  expect(await player.read(NOW + 2000)).toEqual([{ v: 1, host, at: NOW + 2000 }]);
  expect((await player.read(NOW + 4000)).map(({ at }) => at - NOW)).toEqual([3000, 4000]);
});

test('holds the readings that were current at the end, with counters keeping their last pace', async () => {
  const player = playerOf(
    { at: 0, disk: { freeBytes: 1 }, docker: { containers: [] } },
    { at: 20_000, processes: [{ pid: 1, startedAt: 0, cpuSeconds: 4 }], memory: { usedBytes: 1, swapInBytes: 9 } },
    { at: 30_000, processes: [1, 2].map((pid) => ({ pid, startedAt: 0, cpuSeconds: 9 })), cpu: { busySeconds: 1 } },
    {
      at: 40_000,
      cpu: { busySeconds: 21 },
      memory: { usedBytes: 5, swapInBytes: 2 },
      docker: null,
      processes: undefined,
    },
  );
  await player.read(NOW);
  await player.read(NOW + 40_000);
  expect(await player.read(NOW + 140_000)).toEqual([
    {
      v: 1,
      host,
      at: NOW + 140_000,
      cpu: { busySeconds: 221 },
      memory: { usedBytes: 5, swapInBytes: 2 },
      docker: null,
      processes: [
        { pid: 1, startedAt: NOW, cpuSeconds: 64 },
        { pid: 2, startedAt: NOW, cpuSeconds: 9 },
      ],
    },
  ]);
});

test('a job that was reading and writing at the end goes on doing so', async () => {
  const job = (done) => ({ processes: [{ pid: 1, startedAt: 0, cpuSeconds: done, ioBytes: done, ioCalls: done }] });
  const player = playerOf({ at: 0, ...job(0) }, { at: 10_000, ...job(10) });
  await player.read(NOW);
  await player.read(NOW + 10_000);
  expect((await player.read(NOW + 60_000))[0].processes).toMatchObject([{ cpuSeconds: 60, ioBytes: 60, ioCalls: 60 }]);
});
