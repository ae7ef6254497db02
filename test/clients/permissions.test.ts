import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../src/clients/index.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { tempFolder } from '../support/sandbox.ts';

const startWith = (line, fields = {}) => ({ words: () => line.split(' '), folder: tempFolder(), ...fields });

test.each([
  ['claude', '', 'bypassPermissions', 'any'],
  ['claude', '--dangerously-skip-permissions', undefined, 'any'],
  ['claude', '--dangerously-skip-permissions', 'default', 'asked'],
  ['claude', '-p go --allowedTools Read Bash,Agent', 'dontAsk', 'any'],
  ['claude', '--allowedTools Bash(make) -p Bash', 'dontAsk', 'listed'],
  ['claude', '', 'acceptEdits', 'asked'],
  ['gemini', '-yp go', undefined, 'any'],
  ['gemini', '--approval-mode yolo', undefined, 'any'],
  ['gemini', '-p go --allowed-tools run_shell_command(make)', undefined, 'asked'],
])('%s %s, in mode %s, may run %s commands', (client, line, mode, access) => {
  expect(CLIENTS[client].permissions.accessOf(startWith(line, { mode }))).toBe(access);
});

test.each([
  ['exec go', '', true],
  ['exec --sandbox danger-full-access', '', false],
  ['--yolo', '', false],
  ['', 'sandbox_mode = "danger-full-access"', false],
  ['-s workspace-write', 'sandbox_mode = "danger-full-access"', true],
  ['', '[profiles.open]\nsandbox_mode = "danger-full-access"', true],
])('codex %s, with the config %j, is sandboxed: %s', (line, config, isSandboxed) => {
  const start = startWith(line);
  writeAtomically(join(start.folder, 'config.toml'), config);
  expect(CLIENTS.codex.permissions.isSandboxed(start)).toBe(isSandboxed);
});

test("Claude Code's sandbox is off until a setting turns it on, and the project's setting wins", () => {
  const start = startWith('', { env: { CLAUDE_PROJECT_DIR: tempFolder() } });
  const isSandboxed = () => CLIENTS.claude.permissions.isSandboxed(start);
  expect(isSandboxed()).toBe(false);
  writeAtomically(join(start.folder, 'settings.json'), '{"sandbox":{"enabled":true}}');
  expect(isSandboxed()).toBe(true);
  writeAtomically(join(start.folder, 'settings.json'), '\uFEFF{"sandbox":{"enabled":true}}');
  expect(isSandboxed()).toBe(true);
  writeAtomically(join(start.env.CLAUDE_PROJECT_DIR, '.claude/settings.local.json'), '{"sandbox":{"enabled":false}}');
  expect(isSandboxed()).toBe(false);
});
