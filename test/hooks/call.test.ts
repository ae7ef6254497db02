import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventsOf } from '../../src/clients/hooks.ts';
import { CLIENTS } from '../../src/clients/index.ts';
import { toHookCall } from '../../src/hooks/call.ts';
import { checkHookFlags } from '../../src/hooks/flags.ts';
import { needsSamples } from '../support/needs.ts';
import { startProcess, tempFolder } from '../support/sandbox.ts';

const callOf = (client, event, payload, findSession = () => undefined) =>
  toHookCall(checkHookFlags({ client, event }), payload, {}, findSession);

test('a wrong flag names what would work', () => {
  expect(() => checkHookFlags({ client: 'vim' })).toThrow('--client must be one of claude, codex, gemini');
  expect(() => checkHookFlags({ client: 'gemini', event: 'constructor' })).toThrow(
    /'constructor'; use one of SessionStart, BeforeAgent/,
  );
});

test.each([
  [
    'gemini',
    'AfterTool',
    { tool_name: 'run_shell_command', tool_input: { command: 'ls' } },
    { event: 'PostToolUse', tool: 'shell', command: 'ls' },
  ],
  ['gemini', 'AfterAgent', { prompt_response: 'Done.' }, { event: 'Stop', lastAssistantMessage: 'Done.' }],
  ['gemini', 'BeforeTool', { tool_name: 'invoke_agent' }, { tool: 'spawn', inBackground: false }],
  ['codex', 'PreToolUse', { tool_name: 'spawn_agent' }, { tool: 'spawn', inBackground: true }],
  [
    'codex',
    'PostToolUse',
    { tool_name: 'apply_patch', tool_input: { command: 'make' } },
    { tool: 'other', command: undefined },
  ],
  ['claude', 'PreToolUse', { tool_name: 'Task' }, { tool: 'spawn', inBackground: true }],
  ['claude', 'PreToolUse', { tool_name: 'Agent', tool_input: { run_in_background: false } }, { inBackground: false }],
  [
    'claude',
    'PreToolUse',
    { session_id: 5, tool_name: 'Bash', tool_input: { command: ['x'] } },
    { sessionId: undefined, command: undefined },
  ],
  [
    'claude',
    'Stop',
    {
      background_tasks: [
        { id: 'a', type: 'subagent' },
        { id: 'b', type: 'shell' },
        null,
        { id: 'c', type: 'subagent', status: 'completed' },
      ],
    },
    { backgroundAgentIds: ['a'] },
  ],
])('%s %s %j', (client, event, payload, fields) => expect(callOf(client, event, payload)).toMatchObject(fields));

test("Codex's transcript tells whether a person is there", () => {
  const path = join(tempFolder(), 'rollout.jsonl');
  const conduct = () => callOf('codex', 'Stop', { transcript_path: path }).conduct;
  expect(conduct()).toBe('interactive');
  writeFileSync(path, '{"type":"session_meta","payload":{"originator":"codex-tui"}}');
  expect(conduct()).toBe('interactive');
  writeFileSync(path, '{"type":"session_meta","payload":{"originator":"codex_exec"}}');
  expect(conduct()).toBe('autonomous');
});

test.each([
  ['-p', 'autonomous'],
  ['-i', 'interactive'],
])('Gemini started with %s is %s', (flag, conduct) => {
  const { pid } = startProcess(process.execPath, ['-e', 'setTimeout(() => {}, 60000)', '--', flag, 'hi']);
  expect(callOf('gemini', 'BeforeAgent', {}, () => ({ pid, instanceId: '' })).conduct).toBe(conduct);
});

test('captured payloads give their session and tool', (context) => {
  const folder = needsSamples(context, 'hooks');
  const captures = readdirSync(folder)
    .filter((file) => file.endsWith('.json'))
    .map((file) => ({
      file,
      client: file.split('-')[0],
      payload: JSON.parse(readFileSync(join(folder, file), 'utf8')),
    }))
    .filter(({ client, payload }) => eventsOf(CLIENTS[client].hooks).has(payload.hook_event_name));
  expect(captures.length).toBeGreaterThan(20);
  for (const { file, client, payload } of captures) {
    const { sessionId, tool, command } = callOf(client, payload.hook_event_name, payload);
    const expectedTool = payload.tool_input && (payload.tool_input.command ? 'shell' : 'spawn');
    expect([sessionId, tool, command], file).toEqual([payload.session_id, expectedTool, payload.tool_input?.command]);
  }
});
