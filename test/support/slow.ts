import { test } from 'vitest';

/**
 * A test that takes seconds, or signals real processes. Mutation testing does without it: it would be repeated for
 * hundreds of mutants, and a mutant may choose the test runner to signal.
 */
export const slowTest = test.skipIf(process.env.MUTATED_FOLDER);
