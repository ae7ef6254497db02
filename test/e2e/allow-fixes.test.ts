import { expect, test } from 'vitest';
import { installBox, treeOf } from '../support/install-box.ts';

const INSTALL = ['install', '--no-service', '--client', 'claude', '--client', 'codex', '--client', 'gemini'];
const ALLOW = [...INSTALL, '--allow-fixes'];
const SETTINGS = '.claude/settings.json';
const CODEX_RULES = '.codex/rules/mac-pressure.rules';
const RULE = 'Bash(mac-pressure end *)';

test("adds only the rules for `end`, once, and uninstall gives back every byte of the user's", async () => {
  const box = installBox();
  box.write(SETTINGS, '{\n\t"permissions": { "allow": ["Bash(npm test)"], "deny": ["Bash(rm *)"] }\n}');
  box.write('.codex/rules/default.rules', '# mine\n');
  const before = treeOf(box.userHome);
  await box.run(INSTALL);
  expect(JSON.stringify(treeOf(box.userHome))).not.toContain('mac-pressure end');

  expect((await box.run(ALLOW)).exitCode).toBe(0);
  const { permissions, sandbox } = JSON.parse(box.read(SETTINGS));
  expect(permissions).toEqual({ allow: ['Bash(npm test)', RULE], deny: ['Bash(rm *)'] });
  expect(sandbox).toEqual({ excludedCommands: ['mac-pressure end *'] });
  expect(box.read(CODEX_RULES)).toContain('["mac-pressure","end"]');
  expect(box.read('.gemini/policies/mac-pressure.toml')).toContain('"mac-pressure end"');
  for (const again of [ALLOW, INSTALL]) expect((await box.run(again)).stdout).toContain('Nothing to change.');

  expect((await box.run(['uninstall'])).exitCode).toBe(0);
  expect(treeOf(box.userHome)).toEqual(before);
});

test('a rule that the user wrote stays theirs, and their file of that name is not overwritten', async () => {
  const box = installBox();
  box.write(SETTINGS, JSON.stringify({ permissions: { allow: [RULE] } }));
  box.write(CODEX_RULES, '# mine\n');
  const before = treeOf(box.userHome);
  expect(await box.run(ALLOW)).toMatchObject({ exitCode: 77, stderr: expect.stringContaining('we did not write it') });
  await box.run(['install', '--no-service', '--client', 'claude', '--allow-fixes']);
  expect(JSON.parse(box.read(SETTINGS)).permissions.allow).toEqual([RULE]);
  await box.run(['uninstall']);
  expect(treeOf(box.userHome)).toEqual(before);
});

test('doctor says whether the rules are there, and whole', async () => {
  const box = installBox();
  const install = ['install', '--no-service', '--client', 'claude'];
  const finding = async () =>
    JSON.parse((await box.run(['doctor', '--json'])).stdout).checks.find(({ check }) => check === 'claude.fixes');
  await box.run(install);
  expect(await finding()).toMatchObject({ status: 'ok', detail: expect.stringContaining('--allow-fixes') });
  await box.run([...install, '--allow-fixes']);
  expect(await finding()).toMatchObject({ status: 'ok', detail: 'agents may run mac-pressure end' });
  box.write(SETTINGS, JSON.stringify({ ...JSON.parse(box.read(SETTINGS)), sandbox: {} }));
  expect(await finding()).toMatchObject({ status: 'warn', mend: expect.stringContaining('--allow-fixes') });
});
