import { expect, test } from 'vitest';
import { checkHookFlags } from '../../src/hooks/flags.ts';
import { formatOutput, MAX_TEXT_CHARS } from '../../src/hooks/output.ts';

function outputOf(client, event, ...replies) {
  const text = formatOutput(checkHookFlags({ client, event }), {}, replies);
  return text && JSON.parse(text);
}

test("contexts are joined in order, under the client's name for the event", () => {
  expect(outputOf('gemini', 'BeforeAgent', { context: 'a' }, {}, { context: 'b', notice: 'n' })).toEqual({
    hookSpecificOutput: { hookEventName: 'BeforeAgent', additionalContext: 'a\n\nb' },
    systemMessage: 'n',
  });
});

test.each([
  ['claude', 'Stop'],
  ['claude', 'SubagentStop'],
  ['claude', 'PostCompact'],
  ['codex', 'SessionEnd'],
  ['gemini', 'AfterAgent'],
])('%s gets no context and no refusal on %s', (client, event) => {
  expect(outputOf(client, event, { context: 'a', deny: 'no' })).toBe('');
});

test("a refusal takes each client's own form", () => {
  expect(outputOf('gemini', 'BeforeTool', { context: 'a' }, { deny: 'no' })).toEqual({
    decision: 'deny',
    reason: 'no',
  });
  expect(outputOf('codex', 'PreToolUse', { context: 'a' }, { deny: 'no' })).toEqual({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: 'no' },
  });
});

test('a warning before a tool carries no decision', () => {
  expect(outputOf('claude', 'PreToolUse', { context: 'a' })).toEqual({
    hookSpecificOutput: { hookEventName: 'PreToolUse', additionalContext: 'a' },
  });
});

test('a long context is cut between characters', () => {
  const { additionalContext } = outputOf('claude', 'SessionStart', {
    context: `a${'😀'.repeat(MAX_TEXT_CHARS)}`,
  }).hookSpecificOutput;
  expect(additionalContext).toBe(`a${'😀'.repeat(MAX_TEXT_CHARS / 2 - 1)}…`);
});
