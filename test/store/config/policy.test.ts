import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GiB } from '../../../src/core/units.ts';
import { loadPolicy, savedPolicy } from '../../../src/store/config/policy.ts';
import { sandbox } from '../../support/sandbox.ts';

test('the saved policy lasts until the config changes, and a broken one is never saved', async () => {
  const { home, writeConfig } = sandbox();
  expect(savedPolicy(home)).toBeUndefined();
  const defaults = await loadPolicy(home);
  expect(savedPolicy(home)).toEqual(defaults);
  for (const count of [1, 2]) {
    writeConfig(`run: { budget: ${count}GiB }\nguard: { maxAgents: ${count} }`);
    expect(savedPolicy(home)).toBeUndefined();
    const policy = await loadPolicy(home);
    expect(policy).toMatchObject({ run: { budget: count * GiB }, guard: { maxAgents: count } });
    expect(savedPolicy(home)).toEqual(policy);
  }
  writeConfig('run: [');
  expect((await loadPolicy(home)).run.budget).toBe(2 * GiB);
  expect(savedPolicy(home)).toBeUndefined();
});

test('what is saved is used, and holds no command', async () => {
  const { home, writeConfig } = sandbox();
  writeConfig('notify: { command: [tell, secret-token] }');
  await loadPolicy(home);
  const path = join(home.state, 'policy.json');
  const saved = readFileSync(path, 'utf8');
  expect(saved).not.toContain('secret-token');
  writeFileSync(path, saved.replace('"maxAgents":3', '"maxAgents":9'));
  expect((await loadPolicy(home)).guard.maxAgents).toBe(9);
});

test('a home that cannot be written still gives the policy', async () => {
  const { home, writeConfig } = sandbox();
  writeConfig('guard: { mode: block }');
  writeFileSync(home.state, '');
  expect((await loadPolicy(home)).guard.mode).toBe('block');
});
