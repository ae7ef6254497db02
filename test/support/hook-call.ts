import { Readable } from 'node:stream';
import { onTestFinished, vi } from 'vitest';
import { answerHook } from '../../src/hooks/answer.ts';
import { applyPolicy } from '../../src/hooks/policy.ts';
import { sandbox } from './sandbox.ts';

export const shellCall = (command) => ({ tool_name: 'Bash', tool_input: { command } });
export const contextOf = (output) => (output ? JSON.parse(output).hookSpecificOutput?.additionalContext : undefined);
/** The light that a hook's output tells the model, if any. */
export const lightOf = (output) => /The machine is (\w+)/.exec(contextOf(output) ?? '')?.[1];

/** A sandbox whose hooks are answered in this process. */
export function hookSandbox(client = 'claude') {
  const box = sandbox();
  vi.stubEnv('MAC_PRESSURE_HOME', box.home.root);
  onTestFinished(() => vi.unstubAllEnvs());
  const answer = (event, payload = {}) => {
    const input = Readable.from([Buffer.from(JSON.stringify({ session_id: 'one', ...payload }))]);
    return answerHook({ client, event }, input, applyPolicy);
  };
  return { ...box, answer, hear: async (event, payload) => lightOf(await answer(event, payload)) };
}
