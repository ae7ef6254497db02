import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parsePlainArguments } from '../../../src/admission/run/plain-arguments.ts';
import { loadAndSavePolicy, savedPolicy } from '../../../src/admission/run/saved-policy.ts';
import { loadConfig } from '../../../src/host/config.ts';
import { GiB, MiB } from '../../../src/model/units.ts';
import { sandbox } from '../../support/sandbox.ts';
import { CONFIG } from '../builders.ts';

test('reads the plain spelling of the arguments, where the last of an option wins', () => {
  const words = '--memory 9g --memory 1GiB --max-memory 2MB --timeout 0 -- make --memory --';
  const request = { argv: ['make', '--memory', '--'], memoryBytes: GiB, maxMemoryBytes: 2 * MiB, timeoutMs: 0 };
  expect(parsePlainArguments(words.split(' '))).toEqual(request);
  expect(parsePlainArguments(['--timeout', '20', '--', 'a'])).toEqual({ argv: ['a'], timeoutMs: 20_000 });
});

test.for([
  '',
  '--',
  'make',
  '--help',
  '--memory',
  '--memory 4 -- a',
  '--memory 1g a',
  '--timeout 5m -- a',
  '--timeout -1 -- a',
])('leaves "%s" to the full parser', (words) => {
  expect(parsePlainArguments(words ? words.split(' ') : [])).toBeUndefined();
});

test('the saved policy lasts until the config changes, and a broken one is never saved', async () => {
  const { home, writeConfig } = sandbox();
  expect(savedPolicy(home)).toBeUndefined();
  await loadAndSavePolicy(home, loadConfig);
  expect(savedPolicy(home)).toEqual(CONFIG.run);
  for (const gibibytes of [1, 2]) {
    writeConfig(`run: { budget: ${gibibytes}GiB }`);
    expect(savedPolicy(home)).toBeUndefined();
    await loadAndSavePolicy(home, loadConfig);
    expect(savedPolicy(home).budget).toBe(gibibytes * GiB);
  }
  writeConfig('run: [');
  await expect(loadAndSavePolicy(home, loadConfig)).rejects.toThrow('config.yaml');
  expect(savedPolicy(home)).toBeUndefined();
});

test('a home that cannot be written still gives the policy', async () => {
  const { home, writeConfig } = sandbox();
  writeConfig('');
  writeFileSync(home.state, '');
  expect(await loadAndSavePolicy(home, loadConfig)).toEqual(CONFIG.run);
});
