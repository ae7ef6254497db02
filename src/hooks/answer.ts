import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { messageOf } from '../core/errors.ts';
import { findClientProcess } from '../sessions/caller.ts';
import { continuityHook } from '../sessions/continuity/hook.ts';
import { touchHeartbeat } from '../store/heartbeat.ts';
import { findHome } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/read-verdict.ts';
import { toHookCall } from './call.ts';
import { dispatch } from './dispatch.ts';
import { checkHookFlags, type HookOptions } from './flags.ts';
import { guardHook } from './guard.ts';
import { formatOutput } from './output.ts';
import { readPayload } from './payload.ts';
import { warningHook } from './warning/hook.ts';
import { inboxOf } from './warning/inbox.ts';

/** The output for one hook call. Never rejects: a fault goes to standard error, which no client is shown. */
export async function answerHook(options: HookOptions, input: Readable, env = process.env): Promise<string> {
  try {
    touchHeartbeat(env);
    const flags = checkHookFlags(options);
    const payload = await readPayload(input);
    const home = findHome(env);
    const call = toHookCall(flags, payload, env, () => findClientProcess(flags, env));
    const verdict = readEffectiveVerdict(home, call.now, env);
    if (verdict.off) return '';
    const inbox = inboxOf(home, flags, call.sessionId, env);
    // Only a config can ask for commands to be refused.
    const mayGuard = call.tool !== 'shell' || existsSync(home.config);
    const replies = await dispatch(call, verdict.light, {
      guard: async () => (mayGuard ? guardHook(call) : {}),
      continuity: continuityHook,
      warning: (_, isRefused) => warningHook(call, { home, verdict, inbox, isRefused }),
    });
    return formatOutput(flags, payload, replies);
  } catch (error) {
    console.error(`mac-pressure hook: ${messageOf(error)}`);
    return '';
  }
}
