import { existsSync } from 'node:fs';
import { messageOf } from '../core/errors.ts';
import { findClientProcess } from '../sessions/caller.ts';
import { touchHeartbeat } from '../store/heartbeat.ts';
import { findHome } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/read-verdict.ts';
import { toHookCall } from './call.ts';
import { dispatch } from './dispatch.ts';
import { parseHookFlags } from './flags.ts';
import type { NextChunk } from './input.ts';
import { formatOutput } from './output.ts';
import { readPayload } from './payload.ts';
import { warningHook } from './warning/hook.ts';
import { inboxOf } from './warning/inbox.ts';

/** The output for one hook call. Never rejects: a fault goes to standard error, which no client is shown. */
export async function answerHook(args: string[], input: NextChunk, env = process.env): Promise<string> {
  try {
    touchHeartbeat(env);
    const flags = parseHookFlags(args);
    const payload = await readPayload(input);
    const home = findHome(env);
    const call = toHookCall(flags, payload, env, () => findClientProcess(flags, env));
    const verdict = readEffectiveVerdict(home, call.now, env);
    if (verdict.off) return '';
    const inbox = inboxOf(home, flags, call.sessionId, env);
    // Only a config can ask for commands to be refused.
    const mayGuard = call.tool !== 'shell' || existsSync(home.config);
    const replies = await dispatch(call, verdict.light, {
      // Loaded only for their own events.
      guard: async () => (mayGuard ? (await import('./guard.ts')).guardHook(call) : {}),
      continuity: async () => (await import('../sessions/continuity/hook.ts')).continuityHook(call),
      warning: (_, isRefused) => warningHook(call, { home, verdict, inbox, isRefused }),
    });
    return formatOutput(flags, payload, replies);
  } catch (error) {
    console.error(`mac-pressure hook: ${messageOf(error)}`);
    return '';
  }
}
