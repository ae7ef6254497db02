// One hook call from start to end: read it, ask the guard, the saved threads and the warning, and word the reply.

import type { Readable } from 'node:stream';
import { messageOf } from '../core/errors.ts';
import { SECOND_MS } from '../core/units.ts';
import { findClientProcess } from '../sessions/caller.ts';
import { touchHeartbeat } from '../store/heartbeat.ts';
import { findHome } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/light/read-verdict.ts';
import { toHookCall } from './call.ts';
import { continuityReply } from './continuity/skip-when-off.ts';
import { checkHookFlags, type HookOptions } from './flags.ts';
import { guardHook } from './guard.ts';
import type { HookReply } from './output.ts';
import { formatOutput } from './output.ts';
import { readPayload } from './payload.ts';
import { warningHook } from './warning/hook.ts';
import { listenerFolderOf } from './warning/listeners.ts';

/** With the wait for the payload, this stays under the timeout that we register. */
const HANDLER_DEADLINE_MS = 6 * SECOND_MS;

/** A handler that throws or hangs loses its own reply, and nothing else. */
export async function isolated(
  name: string,
  handle: () => HookReply | Promise<HookReply>,
  deadlineMs = HANDLER_DEADLINE_MS,
): Promise<HookReply> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('it took too long')), deadlineMs);
  });
  try {
    return await Promise.race([handle(), deadline]);
  } catch (error) {
    console.error(`mac-pressure: the ${name} was skipped: ${messageOf(error)}`);
    return {};
  } finally {
    clearTimeout(timer);
  }
}

/** The text to print for the client. Never rejects: a fault goes to standard error, which no client is shown. */
export async function answerHook(options: HookOptions, input: Readable, env = process.env): Promise<string> {
  try {
    touchHeartbeat(env);
    const flags = checkHookFlags(options);
    const payload = await readPayload(input);
    const home = findHome(env);
    const call = toHookCall(flags, payload, env, () => findClientProcess(flags, env));
    const verdict = readEffectiveVerdict(home, call.now, env);
    if (verdict.off) return '';

    const [guard, continuity] = await Promise.all([
      isolated('guard', () => guardHook(call, home, verdict)),
      isolated('saved thread', () => continuityReply(call, home)),
    ]);
    const folder = listenerFolderOf(home, flags, call.sessionId, env);
    const isRefused = Boolean(guard.deny);
    const warning = await isolated('warning', () => warningHook({ call, home, verdict, folder, isRefused }));
    return formatOutput(flags, payload, [warning, guard, continuity]);
  } catch (error) {
    console.error(`mac-pressure hook: ${messageOf(error)}`);
    return '';
  }
}
