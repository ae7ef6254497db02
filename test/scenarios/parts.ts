// The scenarios are dealt out to several test files, since one file runs on one core.

import { describe, expect, test } from 'vitest';
import { blameCases } from './blame.ts';
import { cases } from './cases.ts';
import { cpuCases } from './cpu.ts';
import { faultsIn, framesOf } from './score.ts';
import { shapes } from './shapes.ts';
import { tableCases } from './tables.ts';
import { togetherCases } from './together.ts';

/** More seeds, for a wider look: MAC_PRESSURE_TEST_SEEDS=50. */
const seeds = Array.from({ length: Number(process.env.MAC_PRESSURE_TEST_SEEDS ?? 1) }, (_, n) => n + 1);

const PARTS = 3;
const LISTS = {
  cases,
  shapes,
  blame: blameCases,
  tables: tableCases,
  cpu: cpuCases,
  together: togetherCases,
};

export function testScenarios(scenarios) {
  test.each(scenarios.map((scenario) => [scenario.name, scenario]))('%s', async (_name, scenario) => {
    for (const seed of seeds) expect(faultsIn(await framesOf(scenario, seed), scenario), `seed ${seed}`).toEqual([]);
  });
}

/** Declares the tests of one part, from 1 to `PARTS`. */
export function testPart(part) {
  describe.each(Object.entries(LISTS))('%s', (_, scenarios) => {
    testScenarios(scenarios.filter((_scenario, n) => (n % PARTS) + 1 === part));
  });
}
