import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readEvents } from '../../../src/store/event-log.ts';
import { contextOf, hookSandbox, shellCall } from '../../support/hook-call.ts';
import { culpritWith, lit, reasonWith } from '../../support/lit-verdicts.ts';

const HEAVY = shellCall('cd x && FOO=1 pnpm -r test');
const LIGHT = shellCall('git commit -m "fix build"');
const READ = { tool_name: 'Read' };

test.for(['SessionStart', 'UserPromptSubmit', 'SubagentStart'])(
  '%s always gets a light that is not GREEN',
  async (event) => {
    const box = hookSandbox();
    box.publish();
    expect(await box.answer(event)).toBe('');
    for (const light of ['YELLOW', 'YELLOW', 'RED', 'UNKNOWN', 'UNKNOWN']) {
      box.publish(lit(light));
      expect(await box.hear(event)).toBe(light);
    }
  },
);

test.for(['PostToolUse', 'PostToolUseFailure'])(
  '%s warns after heavy work only, and only of a change',
  async (event) => {
    const box = hookSandbox();
    box.publish(lit('YELLOW'));
    expect(await box.answer(event, LIGHT)).toBe('');
    expect(await box.hear(event, HEAVY)).toBe('YELLOW');
    box.publish(lit('YELLOW', { reasons: [reasonWith({ text: 'RAM is 92% used' })] }));
    expect(await box.answer(event, HEAVY)).toBe('');
    box.publish(lit('YELLOW', { culprits: [culpritWith({ id: 'cnew' })] }));
    expect(await box.answer(event, LIGHT)).toBe('');
    expect(await box.hear(event, { tool_name: 'Agent' })).toBe('YELLOW');
    box.publish(lit('YELLOW'));
    expect(await box.hear(event, shellCall('mac-pressure run -- make'))).toBe('YELLOW');
  },
);

test.for(['claude', 'codex'])('%s is warned before a heavy command, and not again after it', async (client) => {
  const box = hookSandbox(client);
  vi.stubEnv('CLAUDE_CODE_SESSION_ID', 'one');
  box.publish(lit('YELLOW'));
  expect(await box.answer('PreToolUse', LIGHT)).toBe('');
  const { hookSpecificOutput } = JSON.parse(await box.answer('PreToolUse', HEAVY));
  expect(hookSpecificOutput).toEqual({
    hookEventName: 'PreToolUse',
    additionalContext: expect.stringMatching(/YELLOW/),
  });
  expect(await box.answer(client === 'claude' ? 'PostToolUseFailure' : 'PostToolUse', HEAVY)).toBe('');
  expect(await box.answer('PreToolUse', HEAVY)).toBe('');
  box.publish(lit('RED'));
  expect(await box.hear('PostToolUse', HEAVY)).toBe('RED');
});

test('an old Claude Code, which drops that warning when the command fails, is told again only then', async () => {
  const box = hookSandbox();
  const round = async (id, end) => {
    const call = { ...HEAVY, tool_use_id: id };
    return [await box.hear('PreToolUse', call), end && (await box.hear(end, call))];
  };
  box.publish(lit('YELLOW'));
  expect(await round('a', 'PostToolUseFailure')).toEqual(['YELLOW', 'YELLOW']);
  box.publish(lit('RED'));
  expect(await round('denied')).toEqual(['RED', undefined]);
  expect(await round('b', 'PostToolUse')).toEqual(['RED', undefined]);
  expect(await round('c', 'PostToolUseFailure')).toEqual([undefined, undefined]);
  expect(readEvents(box.home).filter(({ type }) => type === 'warned')).toHaveLength(2);
});

test('Gemini, which takes no context before a command, hears the warning after it', async () => {
  const box = hookSandbox('gemini');
  const heavy = { ...HEAVY, tool_name: 'run_shell_command' };
  box.publish(lit('YELLOW'));
  expect([await box.answer('BeforeTool', heavy), await box.hear('AfterTool', heavy)]).toEqual(['', 'YELLOW']);
});

test("`run` is named only where the payload's permission mode lets any command run", async () => {
  const box = hookSandbox();
  box.publish(lit('YELLOW'));
  const namesRun = async (mode) =>
    contextOf(await box.answer('UserPromptSubmit', { permission_mode: mode })).includes('mac-pressure run');
  expect([await namesRun('bypassPermissions'), await namesRun('default')]).toEqual([true, false]);
});

test('any tool call brings a RED, each step down from it, and GREEN once', async () => {
  const box = hookSandbox();
  for (const light of ['RED', 'YELLOW', 'GREEN']) {
    box.publish(light === 'GREEN' ? {} : lit(light));
    expect([await box.hear('PostToolUse', READ), await box.hear('PostToolUse', READ)]).toEqual([light, undefined]);
  }
  expect(readdirSync(join(box.home.state, 'listeners'))).toEqual([]);
});

test('sessions and subagents are listeners of their own', async () => {
  const box = hookSandbox();
  const listeners = [{}, { agent_id: 'a' }, { agent_id: '../b' }, { session_id: '../../two' }];
  const round = async () => {
    const lights = [];
    for (const listener of listeners) lights.push(await box.hear('PostToolUse', { ...HEAVY, ...listener }));
    return lights;
  };
  box.publish(lit('YELLOW'));
  expect(await round()).toEqual(Array(4).fill('YELLOW'));
  expect(await round()).toEqual(Array(4).fill(undefined));
  await box.answer('SubagentStop', { agent_id: 'a' });
  await box.answer('SubagentStop');
  box.publish();
  expect(await box.answer('UserPromptSubmit', { session_id: 'never-warned' })).toBe('');
  expect(await round()).toEqual(['GREEN', undefined, 'GREEN', 'GREEN']);
});

test("a session's end forgets it and its subagents", async () => {
  const box = hookSandbox();
  box.publish(lit('RED'));
  await box.answer('SubagentStart', { agent_id: 'a' });
  await box.answer('UserPromptSubmit');
  expect(await box.answer('Stop')).toBe('');
  expect(await box.answer('SessionEnd')).toBe('');
  expect(readdirSync(join(box.home.state, 'listeners'))).toEqual([]);
});

test("Gemini's subagent is warned in its prompt, and does not use up its parent's news", async () => {
  const box = hookSandbox('gemini');
  const spawn = { tool_name: 'invoke_agent', tool_input: { agent_name: 'generalist', prompt: 'Do it.' } };
  box.publish(lit('YELLOW'));
  await box.answer('BeforeAgent');
  const { hookSpecificOutput } = JSON.parse(await box.answer('BeforeTool', spawn));
  const prompt = expect.stringMatching(/^Do it\.\n\n\[mac-pressure .*YELLOW/);
  expect(hookSpecificOutput.tool_input).toEqual({ agent_name: 'generalist', prompt });
  box.publish();
  expect(await box.hear('AfterTool', { tool_name: 'read_file' })).toBe('GREEN');
  expect(await box.hear('AfterTool', spawn)).toBe('GREEN');
});

test('the person is told of UNKNOWN once', async () => {
  const box = hookSandbox();
  const notice = async () => JSON.parse(await box.answer('UserPromptSubmit')).systemMessage;
  expect([await notice(), await notice()]).toEqual([expect.stringContaining('the monitor is not running'), undefined]);
});

test('heavy work is logged only when it starts after a warning and outside `run`, without its command', async () => {
  const box = hookSandbox();
  const heavy = shellCall('TOKEN=s3cret make');
  box.publish(lit('YELLOW'));
  await box.answer('PreToolUse', heavy);
  await box.answer('PostToolUse', heavy);
  await box.answer('UserPromptSubmit');
  for (const call of [LIGHT, shellCall('mac-pressure run -- make'), heavy])
    expect(await box.answer('PreToolUse', call)).toBe('');
  box.publish();
  await box.answer('PreToolUse', heavy);
  const [warned, ...rest] = readEvents(box.home);
  expect(warned).toMatchObject({ type: 'warned', light: 'YELLOW', source: 'live', session: expect.any(String) });
  expect(rest).toMatchObject([{ type: 'heavy-after-warning', session: warned.session }]);
  expect(readFileSync(box.home.eventLog, 'utf8')).not.toMatch(/s3cret|make/);
});

test.for([
  ['memory is RED', lit('RED', { reason: { resource: 'memory' } }), HEAVY, 1],
  ['the command is light', lit('RED', { reason: { resource: 'memory' } }), LIGHT, 0],
  ['the disk is RED', lit('RED', { reason: { resource: 'disk' } }), HEAVY, 0],
  ['memory is YELLOW', lit('YELLOW', { reason: { resource: 'memory' } }), HEAVY, 0],
  ['protect is on', lit('RED', { reason: { resource: 'memory' }, protect: { paused: [] } }), HEAVY, 0],
])('the holds that protect would have made, when %s', async ([, verdict, call, count]) => {
  const box = hookSandbox();
  box.publish(verdict);
  await box.answer('PreToolUse', call);
  expect(readEvents(box.home).filter(({ type, isDry }) => type === 'held' && isDry)).toHaveLength(count);
});

test('a refused call is not logged as started', async () => {
  const box = hookSandbox();
  box.writeConfig('guard: { mode: block }');
  box.publish(lit('RED'));
  await box.answer('UserPromptSubmit');
  expect(JSON.parse(await box.answer('PreToolUse', { tool_name: 'Agent' })).hookSpecificOutput.permissionDecision).toBe(
    'deny',
  );
  expect(readEvents(box.home).map(({ type }) => type)).toEqual(['warned', 'spawn-refused']);
});

test('a home that cannot be written, and a broken config, silence nothing', async () => {
  const box = hookSandbox();
  box.publish(lit('RED'));
  box.writeConfig('continuity: [');
  for (const folder of [box.home.state, box.home.history]) writeFileSync(folder, '');
  expect([await box.hear('SessionStart'), await box.hear('PostToolUse', HEAVY)]).toEqual(['RED', 'RED']);
});

test('off silences everything', async () => {
  const box = hookSandbox();
  box.publish(lit('RED'));
  writeFileSync(box.home.off, '');
  expect([await box.answer('UserPromptSubmit'), await box.answer('PreToolUse', { tool_name: 'Agent' })]).toEqual([
    '',
    '',
  ]);
  expect(existsSync(box.home.state)).toBe(false);
});
