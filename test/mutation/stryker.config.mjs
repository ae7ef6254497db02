import { tmpdir } from 'node:os';

const folder = process.env.MUTATED_FOLDER;
if (!folder) throw new Error('Use npm run mutation: mutants signal processes and remove files, and it confines them.');

export default {
  testRunner: 'vitest',
  vitest: { configFile: 'test/mutation/vitest.config.mjs' },
  mutate: [`src/${folder}/**/*.ts`],
  coverageAnalysis: 'perTest',
  disableTypeChecks: false,
  tempDirName: `${tmpdir()}/stryker`,
  ignorePatterns: ['/dist', '/docs', '/reports'],
  // An endless loop is caught by a count of its rounds, so this can be long enough for a busy machine.
  timeoutMS: 60_000,
  incremental: true,
  incrementalFile: `reports/mutation/${folder}.json`,
  reporters: ['progress-append-only', 'clear-text'],
  clearTextReporter: { reportTests: false, logTests: false },
  thresholds: { high: 90, low: 90, break: 90 },
};
