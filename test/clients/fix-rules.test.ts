import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../src/clients/index.ts';
import { hasFixRules } from '../../src/clients/permissions.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { sandbox } from '../support/sandbox.ts';

function isAllowedBy(client, file, text) {
  const { userHome } = sandbox();
  const { permissions, setup } = CLIENTS[client];
  writeAtomically(join(userHome, file), text);
  return hasFixRules(permissions, userHome, setup.settingsFile);
}

const permissions = { allow: ['Bash(mac-pressure end *)'] };
const whole = JSON.stringify({ permissions, sandbox: { excludedCommands: ['mac-pressure end *'] } });

test.each([
  ['both rules', whole, true],
  ['a byte order mark', `\uFEFF${whole}`, true],
  ['a comment, which the client cannot read', `// mine\n${whole}`, false],
  ['one rule of two', JSON.stringify({ permissions }), false],
  ['no object', 'null', false],
])('listed rules, in settings with %s', (_, text, isAllowed) => {
  expect(isAllowedBy('claude', 'settings.json', text)).toBe(isAllowed);
});

test.each(['codex', 'gemini'])("%s's rule holds beside the person's additions, but not once it is edited", (client) => {
  const { path, text } = CLIENTS[client].permissions.ruleFile;
  expect(isAllowedBy(client, path, `${text}# mine\n`)).toBe(true);
  expect(isAllowedBy(client, path, text.replace('"allow"', '"deny"'))).toBe(false);
});
