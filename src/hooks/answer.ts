// One hook call from start to end: read it, ask the guard, the saved threads, the warning and the notes, and word the reply.

import { writeFileSync } from 'node:fs';
import { waitAtMost } from '../core/cadence.ts';
import { messageOf } from '../core/errors.ts';
import { SECOND_MS } from '../core/units.ts';
import type { Verdict } from '../core/verdict.ts';
import { findClientProcess } from '../sessions/caller.ts';
import { touchHeartbeat } from '../store/heartbeat.ts';
import { findHome, type Home } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/light/read-verdict.ts';
import { type HookCall, toHookCall } from './call.ts';
import { checkHookFlags, type HookOptions } from './flags.ts';
import { notesHook } from './notes.ts';
import type { HookReply } from './output.ts';
import { formatOutput } from './output.ts';
import { readPayload } from './payload.ts';
import { warningHook } from './warning/hook.ts';
import { listenerFolderOf } from './warning/listeners.ts';

/** With the wait for the payload, this stays under the timeout that we register. */
const HANDLER_DEADLINE_MS = 6 * SECOND_MS;

/** What the guard, the queue and the saved threads have to say. */
export type Policy = (call: HookCall, home: Home, verdict: Verdict) => Promise<HookReply[]>;

/** A handler that throws or hangs loses its own reply, and nothing else. */
export async function isolated(
  name: string,
  handle: () => HookReply | Promise<HookReply>,
  deadlineMs = HANDLER_DEADLINE_MS,
): Promise<HookReply> {
  try {
    const reply = await waitAtMost(deadlineMs, handle());
    if (!reply) throw new Error('it took too long');
    return reply;
  } catch (error) {
    console.error(`mac-pressure: the ${name} was skipped: ${messageOf(error)}`);
    return {};
  }
}

/** The text to print for the client. Never rejects: a fault goes to standard error, which no client is shown. */
export async function answerHook(
  options: HookOptions,
  input: AsyncIterable<Buffer>,
  policy: Policy,
  env = process.env,
): Promise<string> {
  try {
    touchHeartbeat(env);
    const flags = checkHookFlags(options);
    const payload = await readPayload(input);
    const home = findHome(env);
    const call = toHookCall(flags, payload, env, () => findClientProcess(flags, env));
    let verdict = readEffectiveVerdict(home, call.now, env);
    if (verdict.off) return '';

    const replies = await policy(call, home, verdict);
    if (replies.some(({ hasWaited }) => hasWaited)) {
      call.now = Date.now();
      verdict = readEffectiveVerdict(home, call.now, env);
      if (verdict.off) return '';
    }
    const folder = listenerFolderOf(home, flags, call.sessionId, env);
    const isRefused = replies.some(({ deny }) => deny);
    const warning = await isolated('warning', () => warningHook({ call, home, verdict, folder, isRefused }));
    const notes = await isolated('notes', () => notesHook(call, home));
    return formatOutput(flags, payload, [notes, warning, ...replies]);
  } catch (error) {
    console.error(`mac-pressure hook: ${messageOf(error)}`);
    return '';
  }
}

/** Always exits 0, since any other code can block the agent. The exit does not wait for an input that stays open. */
export async function runHook(options: HookOptions, input: AsyncIterable<Buffer>, policy: Policy): Promise<never> {
  const exit = (): never => process.exit(0);
  process.removeAllListeners('uncaughtException').on('uncaughtException', exit);
  // To descriptor 1 directly, since the exit would cut `process.stdout` short on a Mac's pipe.
  writeFileSync(1, await answerHook(options, input, policy));
  return exit();
}
