import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/bundle-first.ts',
    setupFiles: 'test/support/isolate.ts',
    // Generous, because tests wait for conditions and must pass on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    // Real clients, terminals and signals race with whatever else a shared runner does. The output marks each retry.
    retry: process.env.CI ? 1 : 0,
  },
});
