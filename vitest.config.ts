import { defineConfig } from 'vitest/config';
import { confinedPool } from './test/support/confined-pool.mjs';
import { sharedFiles } from './test/support/shared-files.mjs';

const CASES = 'test/live/cases.test.ts';
const VARIATIONS = 'test/live/variations.test.ts';
const CONFORMANCE = 'test/live/conformance.test.ts';

// The time-out is generous, because tests wait for conditions and must pass on a busy machine.
const common = {
  pool: confinedPool,
  setupFiles: 'test/support/isolate.ts',
  testTimeout: 120_000,
  hookTimeout: 120_000,
  maxWorkers: 3,
  // Each of these is many files, which every worker would look up and read again.
  deps: { optimizer: { ssr: { enabled: true, include: ['execa', 'zod/mini', 'yaml'] } } },
};

/** These reach no other host, and with extra certificates Node takes over twice as long to start. */
const quick = { env: { NODE_EXTRA_CA_CERTS: '' } };

/** The groups run one after another, so that each has the machine's cores to itself. */
const groups = [
  [
    { ...quick, name: 'quick', include: ['test/**/*.test.ts'], exclude: ['test/live/**', ...sharedFiles] },
    {
      ...quick,
      name: 'quick-shared',
      include: sharedFiles,
      isolate: false,
      setupFiles: ['test/support/no-processes.ts', common.setupFiles],
    },
  ],
  [{ name: 'live', include: ['test/live/*.test.ts'], exclude: [CASES, CONFORMANCE, VARIATIONS] }],
  [{ name: 'live-variations', include: [VARIATIONS] }],
  // Netdata goes by the clock, so a stall caused by other tests would give the two engines different series.
  [{ name: 'live-conformance', include: [CONFORMANCE] }],
  // A case ends itself after 240 s.
  [{ name: 'live-cases', include: [CASES], testTimeout: 300_000, maxConcurrency: 3 }],
];

export default defineConfig({
  test: {
    globalSetup: 'test/support/bundle-first.ts',
    projects: groups.flatMap((suites, groupOrder) =>
      suites.map((suite) => ({ test: { ...common, ...suite, sequence: { groupOrder, setupFiles: 'list' } } })),
    ),
  },
});
