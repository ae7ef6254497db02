import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fingerprint } from '../../src/admission/fingerprint.ts';
import { privateLedger } from '../../src/admission/ledger.ts';
import {
  commandKey,
  estimateFor,
  learnedBytes,
  learnPeak,
  projectRootOf,
  recordPeak,
} from '../../src/admission/peaks.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { homeAt } from '../../src/store/home.ts';
import { sandbox, tempFolder } from '../support/sandbox.ts';

test('a fingerprint is stable in one home, and means nothing in another', () => {
  const { home } = sandbox();
  expect(fingerprint(home, ['a'])).toMatch(/^[0-9a-f]{24}$/);
  expect(fingerprint(home, ['a'])).toBe(fingerprint(home, ['a']));
  expect(fingerprint(home, ['a b'])).not.toBe(fingerprint(home, ['a', 'b']));
  expect(fingerprint(home, ['a'])).not.toBe(fingerprint(sandbox().home, ['a']));
  expect(readdirSync(home.root)).toEqual(['salt']);
  expect(statSync(join(home.root, 'salt')).mode & 0o777).toBe(0o600);
});

test('a home that cannot be written still gives a fingerprint', () => {
  const file = join(tempFolder(), 'file');
  writeFileSync(file, '');
  expect(fingerprint(homeAt(file), ['a'])).toHaveLength(24);
});

test.for(['.git', 'package.json', 'Cargo.toml', 'go.mod', 'pyproject.toml', 'pom.xml', 'Makefile'])(
  'a folder with %s is a project',
  (name) => {
    const { home } = sandbox();
    const top = tempFolder();
    const deep = join(top, 'src/deep');
    mkdirSync(deep, { recursive: true });
    writeFileSync(join(top, name), '');
    expect(projectRootOf(deep)).toBe(top);
    expect(commandKey(home, deep, ['make'])).toBe(commandKey(home, top, ['make']));
    expect(commandKey(home, top, ['make'])).not.toBe(commandKey(home, top, ['make', 'all']));
    expect(commandKey(home, top, ['make'])).not.toBe(commandKey(home, '/', ['make']));
  },
);

test('expects a tenth more than the worst of the last five runs', () => {
  const { home } = sandbox();
  expect(learnedBytes(home, 'k')).toBeUndefined();
  recordPeak(home, 'other', 5000);
  for (const peak of [1000, 100, 300, 100, 100]) recordPeak(home, 'k', peak);
  expect(learnedBytes(home, 'k')).toBe(1100);
  recordPeak(home, 'k', 100);
  expect([learnedBytes(home, 'k'), learnedBytes(home, 'other')]).toEqual([330, 5500]);
});

test('forgets the least recently used of 500 commands', () => {
  const { home } = sandbox();
  const peaks = Array.from({ length: 500 }, (_, index) => [`k${index}`, [10]]);
  writeAtomically(home.peaks, JSON.stringify({ v: 1, peaks }));
  for (const key of ['k0', 'new']) recordPeak(home, key, 10);
  expect(['k0', 'k1', 'k2', 'new'].map((key) => learnedBytes(home, key))).toEqual([11, undefined, 11, 11]);
});

test.for(['{', '{"v":2,"peaks":[["k",[1]]]}', '{"v":1}', '{"v":1,"peaks":[null,["k",[1,"x"]]]}'])(
  'ignores %s',
  (text) => {
    const { home } = sandbox();
    writeAtomically(home.peaks, text);
    expect(learnedBytes(home, 'k')).toBeUndefined();
  },
);

test('the estimate is the given size, else the learned one, else the default', async () => {
  const { home } = sandbox();
  const estimate = (memoryBytes) =>
    estimateFor(home, { defaultMemory: 500 }, { cwd: '/', argv: ['s3cret'], memoryBytes });
  const learn = (peakBytes, isWhole) => learnPeak(home, privateLedger(), estimate(), { peakBytes, isWhole });
  await learn(500, false);
  // It ended before the first look.
  await learn(0, true);
  expect(estimate()).toMatchObject({ bytes: 500, isGuess: true });
  expect(estimate(7)).toMatchObject({ bytes: 7, isGuess: false });
  await learn(100, true);
  expect(estimate()).toMatchObject({ bytes: 110, isGuess: false });
  await learn(200, false);
  expect([estimate().bytes, estimate(7).bytes]).toEqual([220, 7]);
  expect(readFileSync(home.peaks, 'utf8')).not.toContain('s3cret');
});
