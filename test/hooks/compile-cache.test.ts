import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCached } from '../../src/hooks/compile-cache.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { tempFolder } from '../support/sandbox.ts';

/** Runs `source` to its exit, and returns what it reported and whether it saved a cache. */
function runner() {
  const [bundle, cache] = ['bundle.cjs', 'cache'].map((name) => join(tempFolder(), name));
  const atExit = vi.spyOn(process, 'once').mockImplementation(() => process);
  onTestFinished(() => atExit.mockRestore());
  function run(source) {
    if (source) writeAtomically(bundle, source);
    const report = vi.fn();
    atExit.mockClear();
    runCached(bundle, cache, (name) => (name === 'report' ? report : createRequire(import.meta.url)(name)));
    for (const [, save] of atExit.mock.calls) save();
    return [report.mock.lastCall[0], atExit.mock.calls.length > 0];
  }
  return { run, cache };
}

test('a cache is made once, and never serves another bundle of the same length', () => {
  const { run, cache } = runner();
  expect([run('require("report")(1)'), run(), run('require("report")(2)'), run()]).toEqual([
    [1, true],
    [1, false],
    [2, true],
    [2, false],
  ]);
  expect(statSync(cache).mode & 0o777).toBe(0o600);
});

test('a torn cache costs nothing but time', () => {
  const { run, cache } = runner();
  run('require("report")(1)');
  writeFileSync(cache, readFileSync(cache).subarray(0, 140));
  expect(run()[0]).toBe(1);
});

test('child processes can still be started', () => {
  const source = 'require("report")(require("node:child_process").execFileSync("echo", ["hi"]).toString())';
  expect(runner().run(source)[0]).toBe('hi\n');
});
