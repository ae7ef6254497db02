// Builders with defaults, so that a test states only what matters to it.
import { GiB } from '../../src/core/units.ts';

export const T0 = 1_767_225_600_000;
export const UID = 501;

/** Older than the trace, in the order of their PIDs. `gib` and `cores` may be functions of seconds. */
export function processAt(seconds, { pid, gib = 0.001, cores = 0, bornAt, ...fields }) {
  const startedAt = bornAt === undefined ? T0 - 100_000_000 + pid : T0 + bornAt * 1000;
  const memoryBytes = Math.round((typeof gib === 'function' ? gib(seconds) : gib) * GiB);
  const cpuSeconds = typeof cores === 'function' ? cores(seconds) : cores * (seconds - (bornAt ?? 0));
  return { pid, ppid: 1, uid: UID, startedAt, name: 'node', kind: 'other', memoryBytes, cpuSeconds, ...fields };
}

/** A calm 16 GiB Linux machine. A process has `bornAt` and `diesAt` in seconds; any section may be a function of them. */
export function snapshotAt(seconds, { processes = [], ...sections } = {}) {
  const living = processes?.filter(({ bornAt = -1, diesAt = seconds + 1 }) => bornAt <= seconds && seconds < diesAt);
  return {
    v: 1,
    at: T0 + seconds * 1000,
    host: { os: 'linux', cores: 8, ramBytes: 16 * GiB, uid: UID },
    cpu: { busySeconds: seconds, load1: 1 },
    memory: { usedBytes: 14 * GiB, availableBytes: 2 * GiB },
    disk: { totalBytes: 400 * GiB, freeBytes: 100 * GiB },
    limits: { processes: { used: 100, max: 1000 }, ptys: { used: 5, max: 500 } },
    processes: living?.map((process) => processAt(seconds, process)) ?? null,
    ...Object.fromEntries(
      Object.entries(sections).map(([name, s]) => [name, typeof s === 'function' ? s(seconds) : s]),
    ),
  };
}

/** The last of the observations every 10 s from `from` to `to`. */
export function observe(signals, machine, to = 30, from = 0) {
  for (let seconds = from; seconds < to; seconds += 10) signals.observe(snapshotAt(seconds, machine));
  return signals.observe(snapshotAt(to, machine), machine.kept);
}

export const agent = (pid, fields = {}) => ({ pid, kind: 'agent', name: 'claude', gib: 0.1, ...fields });
export const child = (pid, owner, fields = {}) => ({ pid, ppid: owner, owner, ...fields });
export const several = (count, firstPid, fields) =>
  Array.from({ length: count }, (_, n) => ({ ...fields, pid: firstPid + n }));
