// Each way to run a real client without a person, as its hooks and its commands see it.
import { expect, test } from 'vitest';
import { shellWord } from '../../src/core/safe-text.ts';
import { HOUR_MS } from '../../src/core/units.ts';
import { readProcess } from '../../src/process/identity.ts';
import { culpritWith, lit } from '../support/lit-verdicts.ts';
import { isRunning } from '../support/main-job.ts';
import { needsClient, runClient } from '../support/real-client/run-client.ts';
import { BIN, sandbox, startProcess } from '../support/sandbox.ts';
import { startSession } from '../support/stand-in-session.ts';

const PIPED = { prompt: '', through: 'echo Do the task. | "$@"' };
const FROM_AN_APP = { CODEX_INTERNAL_ORIGINATOR_OVERRIDE: 'Codex Desktop' };
const FROM_A_SESSION = { CLAUDECODE: '1', CLAUDE_CODE_ENTRYPOINT: 'claude-desktop', CLAUDE_CODE_SESSION_ATTENDED: '1' };

test.for([
  ['codex', 'with --ephemeral', { args: ['--ephemeral'] }],
  ['codex', "with an app's originator", { env: FROM_AN_APP }],
  ['codex', 'with both, and a piped task', { ...PIPED, args: ['--ephemeral'], env: FROM_AN_APP }],
  ['gemini', 'with a piped task', PIPED],
  ['gemini', 'with a task as its word and no terminal', { prompt: '', args: ['Do the task.'] }],
  ['claude', "with -p and an app's variables", { env: FROM_A_SESSION }],
  ['claude', 'with those and a piped task', { through: 'echo Do it. | "$1" --allowedTools Bash', env: FROM_A_SESSION }],
])('%s %s is told to wait, and ends nothing of others', async ([client, , options], context) => {
  needsClient(context, client);
  const box = sandbox();
  await box.run(['install', '--client', client, '--no-service']);
  const { pid } = startProcess('sleep', ['120']);
  const idle = await startSession({ env: box.env, status: 'idle' });
  const culprit = culpritWith({ processes: [readProcess(pid)] });
  box.publish(lit('RED', { culprits: [culprit], expiresAt: Date.now() + HOUR_MS }));

  const steps = [`--kill ${culprit.id} --confirmed`, `sessions close ${idle.pid}`].map((words) => ({
    bash: `${shellWord(BIN)} ${words} 2>&1`,
  }));
  const run = await runClient(context, { client, userHome: box.userHome, steps, ...options });
  expect(run.heard()).toContain('mac-pressure escalate');
  expect(run.calls.map(({ result }) => result.text)).toEqual([
    expect.stringContaining('an autonomous run'),
    expect.stringMatching(/person/),
  ]);
  expect([pid, idle.pid].map(isRunning)).toEqual([true, true]);
});
