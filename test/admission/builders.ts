import { GiB, HOUR_MS } from '../../src/core/units.ts';
import { defaultConfig } from '../../src/store/config/load.ts';
import { verdictWith } from '../support/sandbox.ts';

export const NOW = 1_800_000_000_000;
export const CONFIG = defaultConfig();

/** Limits that let jobs in, and keep them running, however busy the machine that runs the tests is. */
export const LAX = {
  guard: { minAvailable: 0 },
  run: {
    minAvailable: 0,
    maxLoadPerCore: 1000,
    defaultMemory: '1MB',
    stopBelow: 0,
    watchEvery: '100ms',
  },
  batch: { minAvailable: 0, maxLoadPerCore: 1000, stopUsedPercent: 100, stopAvailable: 0, stopLoadPerCore: 1000 },
};

/** The text of a config.yaml: `LAX`, with these changes. */
export function laxConfig(changes = {}) {
  const sections = Object.keys(LAX).map((name) => [name, { ...LAX[name], ...changes[name] }]);
  return JSON.stringify(Object.fromEntries(sections));
}

export const roomWith = (fields = {}) => ({
  ramBytes: 16 * GiB,
  availableBytes: 8 * GiB,
  cores: 4,
  load1: 1,
  ...fields,
});

export const lit = (light, resource = 'memory', fields = {}) => ({
  light,
  reasons: [{ alert: 'mac_pressure_test', resource, light, text: `${resource} is strained`, ...fields }],
});

/** The fields of a verdict that does not expire while a test runs. */
export const lasting = (fields) => ({ expiresAt: Date.now() + HOUR_MS, ...fields });

export const machine = (room = {}, verdict = {}) => ({
  verdict: verdictWith(verdict),
  room: room === null ? undefined : roomWith(room),
});

let lastId = 0;
const base = () => ({ id: `lease-${++lastId}`, label: 'work', since: NOW, seenAt: NOW, expectedBytes: GiB });

export const jobLease = (fields = {}) => ({
  ...base(),
  kind: 'job',
  state: 'running',
  heldBytes: 0,
  overtaken: 0,
  needs: { maxLoadPerCore: 2 },
  ...fields,
});

export const spawnLease = (fields = {}) => ({
  ...base(),
  kind: 'spawn',
  state: 'starting',
  patienceMs: 20_000,
  ...fields,
});

export const processRow = (pid, fields = {}) => ({
  pid,
  ppid: 1,
  pgid: pid,
  instanceId: `b-${pid}`,
  identity: `i-${pid}`,
  startedAt: NOW,
  zombie: false,
  memoryBytes: 0,
  ...fields,
});
