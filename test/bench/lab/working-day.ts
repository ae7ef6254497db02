// Snapshots of a machine with 500 processes, for as many days as are wanted.
import { DAY_MS, GiB, HOUR_MS, MiB, SECOND_MS } from '../../../src/core/units.ts';

export const STEP_MS = 10 * SECOND_MS;
export const SNAPSHOTS_PER_DAY = DAY_MS / STEP_MS;

const BEGAN_AT = Date.UTC(2026, 0, 5);
const [PROCESSES, SESSIONS, CHILDREN_PER_SESSION, SHORT_LIVED] = [500, 10, 9, 10];
const SESSION_SLOTS = SESSIONS * (CHILDREN_PER_SESSION + 1);
const SESSION_STEPS = (4 * HOUR_MS) / STEP_MS;
const RAM_BYTES = 32 * GiB;
const UID = 1000;

/** Each slot holds one process after another: a session and its children for 4 hours, a few for one snapshot. */
function processAt(step: number, slot: number) {
  const isOfSession = slot < SESSION_SLOTS;
  const lifeSteps = isOfSession ? SESSION_STEPS : slot >= PROCESSES - SHORT_LIVED ? 1 : Number.MAX_SAFE_INTEGER;
  const [generation, age] = [Math.floor(step / lifeSteps), step % lifeSteps];
  const pidOf = (place: number): number => 100 + place + PROCESSES * (generation % 8000);
  const [pid, startedAt] = [pidOf(slot), BEGAN_AT + (step - age) * STEP_MS];
  const owner = isOfSession && slot >= SESSIONS ? pidOf(slot % SESSIONS) : undefined;
  const kind = !isOfSession ? 'other' : !owner ? 'agent' : slot < 4 * SESSIONS ? 'mcp' : 'test';
  return {
    pid,
    ppid: owner ?? 1,
    uid: UID,
    startedAt,
    name: kind === 'agent' ? 'claude' : isOfSession ? 'node' : `service-${slot % 97}`,
    identity: `c74po6-ee0awh-${pid}-${step - age}-1k2j3h`,
    cpuSeconds: isOfSession ? age / 4 : slot / 100,
    memoryBytes: (isOfSession ? 100 + ((step + slot) % 16) : 4 + (slot % 30)) * MiB,
    kind,
    owner,
  };
}

/** The probe too hands on the same reading for as long as a process does not change. */
const unchanging = Array.from({ length: PROCESSES }, (_, slot) =>
  slot >= SESSION_SLOTS && slot < PROCESSES - SHORT_LIVED ? processAt(0, slot) : undefined,
);

/** RAM is 90% used for half an hour in each half of a day, which lights it. */
export function snapshotAt(step: number) {
  const at = BEGAN_AT + step * STEP_MS;
  const isTight = Math.floor((at % (12 * HOUR_MS)) / (HOUR_MS / 2)) === 6;
  const usedBytes = Math.round(RAM_BYTES * (isTight ? 0.9 : 0.6)) + (step % 7) * MiB;
  const processes = unchanging.map((reading, slot) => reading ?? processAt(step, slot));
  return {
    v: 1,
    at,
    host: { os: 'linux', cores: 16, ramBytes: RAM_BYTES, uid: UID },
    cpu: { busySeconds: step * 30, load1: 3 },
    memory: { usedBytes, availableBytes: RAM_BYTES - usedBytes, swapInBytes: 0, swapOutBytes: 0, stallSeconds: 0 },
    disk: { totalBytes: 500 * GiB, freeBytes: 200 * GiB },
    limits: { processes: { used: 2000, max: 60_000 }, ptys: { used: 12, max: 4096 } },
    processes,
    sessions: processes
      .slice(0, SESSIONS)
      .map(({ pid }) => ({ pid, client: 'claude', project: 'shop', lastActiveAt: at })),
  };
}
