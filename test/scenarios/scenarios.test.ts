import { describe, expect, test } from 'vitest';
import { blameCases } from './blame.ts';
import { cases } from './cases.ts';
import { cpuCases } from './cpu.ts';
import { faultsOf } from './score.ts';
import { shapes } from './shapes.ts';
import { tableCases } from './tables.ts';
import { togetherCases } from './together.ts';
import { variations } from './variations.ts';

/** More seeds, for a wider look: MAC_PRESSURE_TEST_SEEDS=50. */
const seeds = Array.from({ length: Number(process.env.MAC_PRESSURE_TEST_SEEDS ?? 1) }, (_, n) => n + 1);

describe.each([
  ['cases', cases],
  ['variations', variations],
  ['shapes', shapes],
  ['blame', blameCases],
  ['tables', tableCases],
  ['cpu', cpuCases],
  ['together', togetherCases],
])('%s', (_, scenarios) => {
  test.each(scenarios.map((scenario) => [scenario.name, scenario]))('%s', async (_name, scenario) => {
    for (const seed of seeds) expect(await faultsOf(scenario, seed), `seed ${seed}`).toEqual([]);
  });
});
