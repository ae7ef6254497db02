import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/live/*.live.ts'],
    globalSetup: 'test/support/bundle-first.ts',
    // A case ends itself after 240 s.
    testTimeout: 300_000,
    maxConcurrency: 3,
  },
});
