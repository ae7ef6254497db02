import { expect, test } from 'vitest';
import { SettingsDraft } from '../../src/setup/settings/draft.ts';
import { installBox } from '../support/install-box.ts';

const THEIRS = '{\r\n\t"hooks": { "PreToolUse": [{ "hooks": [{ "command": "say hi" }] }] }\r\n}';

function withoutNamespacedSpawns(text) {
  const draft = new SettingsDraft('hooks.json', text);
  for (const event of ['PreToolUse', 'PostToolUse']) {
    draft.remove(['hooks', event, draft.get(['hooks', event]).length - 1]);
  }
  return draft.result();
}

test.each([
  ['claude', '.claude/settings.json', (text) => text.replaceAll('|Workflow', '')],
  ['codex', '.codex/hooks.json', withoutNamespacedSpawns],
])('hooks of %s that miss a spawn tool are named, renewed and removed exactly', async (client, file, asReleased) => {
  const box = installBox();
  const install = ['install', '--no-service', '--client', client];
  box.write(file, THEIRS);
  await box.run(install);
  const current = box.read(file);
  box.write(file, asReleased(current));
  expect(box.read(file)).not.toMatch(/Workflow|\.spawn_agent/);

  expect((await box.run(['doctor'])).stdout).toMatch(new RegExp(`out of date.*install --client ${client}`, 's'));
  await box.run(install);
  expect(box.read(file)).toBe(current);
  await box.run(['uninstall']);
  expect(box.read(file)).toBe(THEIRS);
});
