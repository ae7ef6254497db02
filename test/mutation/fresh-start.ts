// Runs before each test file, in a thread that other files and other mutants have used.
// So a global that a failing test can leave changed must be reset here.
import { constants } from 'node:os';
import fc from 'fast-check';
import { afterAll, beforeAll, inject, vi } from 'vitest';

const stryker = globalThis[inject('globalNamespace')];
if (inject('mutantActivation') !== 'static') stryker.activeMutant = undefined;
stryker.hitCount = 0;
stryker.mutantCoverage = undefined;

globalThis.firstEnv ??= { ...process.env };
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, globalThis.firstEnv);

// What a failed test left listening would fail the next mutant's.
for (const name of Object.keys(constants.signals)) process.removeAllListeners(name);

afterAll(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

// One counterexample kills a mutant; shrinking it only takes time.
beforeAll(() => fc.configureGlobal({ ...fc.readConfigureGlobal(), endOnFailure: true }));
