import { expect, test } from 'vitest';
import { conductOf } from '../../src/sessions/conduct.ts';

test.each([
  [{}, undefined, false, 'interactive'],
  [{ MAC_PRESSURE_MODE: ' Autonomous ', CLAUDE_CODE_SESSION_ATTENDED: '1' }, 'claude', false, 'autonomous'],
  [{ MAC_PRESSURE_MODE: 'interactive' }, 'codex', true, 'interactive'],
  [{ MAC_PRESSURE_MODE: 'other', CLAUDE_CODE_SESSION_ATTENDED: '0' }, undefined, false, 'autonomous'],
  [{ CLAUDE_CODE_SESSION_ATTENDED: '1', CLAUDE_CODE_ENTRYPOINT: 'sdk-ts' }, 'claude', false, 'interactive'],
  [{ CLAUDE_CODE_SESSION_ATTENDED: '1', CLAUDE_CODE_ENTRYPOINT: 'cli' }, 'claude', true, 'interactive'],
  [{ CLAUDE_CODE_SESSION_ATTENDED: '1', CLAUDE_CODE_ENTRYPOINT: 'claude-desktop' }, 'claude', true, 'autonomous'],
  [{ CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' }, 'claude', false, 'autonomous'],
  [{ CLAUDE_CODE_ENTRYPOINT: 'cli' }, 'claude', false, 'interactive'],
  [{ CLAUDE_CODE_SESSION_ATTENDED: '1' }, 'codex', true, 'autonomous'],
  [{ CLAUDE_CODE_SESSION_ATTENDED: '0' }, 'gemini', false, 'interactive'],
])('%j under %s, headless %s: %s', (env, client, isHeadless, conduct) => {
  expect(conductOf(env, client, () => isHeadless)).toBe(conduct);
});
