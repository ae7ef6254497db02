import { expect, test } from 'vitest';
import { BuiltinEngine } from '../../src/rules/engine/engine.ts';
import { loadOverShipped } from '../../src/rules/parser/load.ts';
import { chartsWith } from './play-story.ts';

test.each([
  ['memory_running_out', { 'memory_growth.last_3m': 25, 'memory_growth.last_20s': 0.01 }, 200],
  ['memory_leak', { 'memory_growth.last_1h': 1, 'memory_growth.last_10m': 0.01 }, 5000],
  ...['files', 'watches', 'ports'].map((table) => [
    `${table}_filling`,
    { [`limits.${table}`]: 60, [`${table}_growth.last_1h`]: 40, [`${table}_growth.last_3m`]: 0.01 },
    3600,
  ]),
])('%s shows the time of its long span while a short one has a lull', (name, values, seconds) => {
  const engine = new BuiltinEngine(loadOverShipped(), 'linux');
  for (let second = 0; second <= 20; second += 2) engine.feed({ at: second * 1000, charts: chartsWith(values) });
  const { status, value } = engine.report().alerts.find((alert) => alert.name === `mac_pressure_${name}`);
  expect(status).toBe('WARNING');
  expect(value / seconds).toBeCloseTo(1);
});
