import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventsOf } from '../../../src/clients/hooks.ts';
import { CLIENT_IDS, CLIENTS } from '../../../src/clients/index.ts';
import { settingsPath } from '../../../src/setup/settings/client-settings.ts';
import { hookSettings } from '../../../src/setup/settings/hook-entries.ts';
import { installedPath } from '../../../src/store/installation.ts';

const jsonAt = (path) => JSON.parse(readFileSync(installedPath(path), 'utf8'));

test.each(CLIENT_IDS)('%s registers each of its events, and no command can block', (client) => {
  const settings = hookSettings(client, 'entry');
  expect(Object.keys(settings)).toEqual([...eventsOf(CLIENTS[client].hooks).keys()]);
  for (const { hooks } of Object.values(settings).flat()) expect(hooks[0].command).toMatch(/ 2>\/dev\/null \|\| true$/);
});

test.each([
  [
    'claude',
    'PostToolUse',
    { Bash: 'shell', Agent: 'spawn', Task: 'spawn', Workflow: 'spawn', Read: 'other', TaskOutput: 'other' },
  ],
  ['codex', 'PostToolUse', { Bash: 'shell', spawn_agent: 'spawn', apply_patch: 'other', mcp__a__b: 'other' }],
  ['codex', 'PreToolUse', { spawn_agent: 'spawn', collaborationspawn_agent: 'spawn' }],
  ['gemini', 'PostToolUse', { run_shell_command: 'shell', invoke_agent: 'spawn', read_file: 'other' }],
])('each tool of %s selects exactly one hook', (client, event, kinds) => {
  // Clients compare a list of plain names exactly, and take anything else as a pattern.
  const selects = (matcher, tool) =>
    /^[\w|]+$/.test(matcher) ? matcher.split('|').includes(tool) : new RegExp(matcher).test(tool);
  for (const [tool, kind] of Object.entries(kinds)) {
    const selected = CLIENTS[client].hooks.subscriptions.filter(
      (hook) => hook.event === event && selects(hook.matcher, tool),
    );
    expect(selected.map(({ match }) => match)).toEqual([kind]);
  }
});

test.each([
  ['claude', { CLAUDE_CONFIG_DIR: '/m' }, '/h/.claude/settings.json', '/m/settings.json'],
  ['codex', { CODEX_HOME: '/m' }, '/h/.codex/hooks.json', '/m/hooks.json'],
  ['gemini', { GEMINI_CLI_HOME: '/m' }, '/h/.gemini/settings.json', '/m/.gemini/settings.json'],
])("%s's settings can be moved", (client, moved, usual, elsewhere) => {
  expect(settingsPath(client, { HOME: '/h' })).toBe(usual);
  expect(settingsPath(client, { HOME: '/h', ...moved })).toBe(elsewhere);
});

test('the plugin registers what install does (refresh it with vitest --update)', async () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code expands it.
  const hooks = hookSettings('claude', '"${CLAUDE_PLUGIN_ROOT}/mac-pressure-hook"');
  await expect(`${JSON.stringify({ hooks }, null, 2)}\n`).toMatchFileSnapshot(installedPath('hooks/hooks.json'));
  expect(jsonAt('hooks/.claude-plugin/plugin.json').version).toBe(jsonAt('package.json').version);
});
