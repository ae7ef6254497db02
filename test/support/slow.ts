import { test } from 'vitest';

/** A test that takes seconds. Mutation testing, which would repeat it for hundreds of mutants, does without it. */
export const slowTest = test.skipIf(process.env.MUTATED_FOLDER);
