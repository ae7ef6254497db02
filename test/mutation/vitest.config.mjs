import { tmpdir } from 'node:os';
import { BaseSequencer } from 'vitest/node';
import { warmPool } from './warm-pool.mjs';

const folder = process.env.MUTATED_FOLDER;
/** In-process tests of a folder that are kept with its caller. */
const ALSO = { admission: ['test/hooks/guard.test.ts'] };

/** Neighbouring mutants tend to die in the same file, so that one goes first, and then the quickest. */
class LikeliestKillerFirst extends BaseSequencer {
  async sort(files) {
    const cost = ({ project, moduleId }) => {
      const last = this.ctx.cache.getFileTestResults(
        `${project.name}:${moduleId.slice(project.config.root.length + 1)}`,
      );
      return (last?.duration ?? 0) / (last?.failed ? 100 : 1);
    };
    return files.toSorted((one, other) => cost(one) - cost(other));
  }
}

export default {
  root: process.cwd(),
  cacheDir: `${tmpdir()}/vite`,
  plugins: [warmPool],
  test: {
    include: [`test/${folder}/**/*.test.ts`, ...(ALSO[folder] ?? [])],
    setupFiles: ['test/mutation/fresh-start.ts', 'test/support/isolate.ts'],
    sequence: { sequencer: LikeliestKillerFirst, setupFiles: 'list' },
    reporters: [{}],
    testTimeout: 10_000,
    hookTimeout: 10_000,
  },
};
