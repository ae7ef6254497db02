import { expect, test } from 'vitest';
import { withContinuityOn } from '../../src/setup/continuity.ts';
import { loadConfig } from '../../src/store/config/load.ts';
import { sandbox } from '../support/sandbox.ts';

test.each([
  ['', 'continuity: { enabled: true }\n'],
  ['# mine', '# mine\ncontinuity: { enabled: true }\n'],
  ['---\n', '---\ncontinuity: { enabled: true }\n'],
  ['guard:\r\n    mode: off # why\r\n', 'guard:\r\n    mode: off # why\r\ncontinuity: { enabled: true }\r\n'],
  ['guard: { mode: off }', 'guard: { mode: off }\ncontinuity: { enabled: true }\n'],
  ['\uFEFFContinuity:\n  Enabled:  no  # why\n', '\uFEFFContinuity:\n  Enabled:  true  # why\n'],
  ['continuity:\n   keepFor: 1d\nguard:\n', 'continuity:\n   keepFor: 1d\n   enabled: true\nguard:\n'],
  ['continuity:\nguard:\n', 'continuity: { enabled: true }\nguard:\n'],
  ['continuity: # why\n', 'continuity: { enabled: true } # why\n'],
  ['continuity: { keepFor: 1d }\n', 'continuity: { enabled: true, keepFor: 1d }\n'],
  ['{}', '{ continuity: { enabled: true } }'],
])('%j keeps its comments and layout', async (before, after) => {
  expect(withContinuityOn(before)).toBe(after);
  const { home, writeConfig } = sandbox();
  writeConfig(after);
  expect((await loadConfig(home)).continuity.enabled).toBe(true);
});
