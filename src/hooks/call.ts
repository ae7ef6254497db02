import type { HookEvent, HookPayload } from '../clients/hooks.ts';
import { CLIENTS, type ClientId } from '../clients/index.ts';
import { once } from '../core/once.ts';
import { type Conduct, type SessionRef, tokenOf } from '../core/session.ts';
import { parsePid } from '../process/facts.ts';
import { type ClientProcess, sessionOf } from '../sessions/caller.ts';
import { conductOf, isHeadless } from '../sessions/conduct.ts';
import type { Config } from '../store/config/schema.ts';
import type { HookFlags } from './flags.ts';

/** Reads the config when it is first asked for, since most calls need none. */
export type LoadConfig = () => Promise<Config>;

/** One call of a hook, as the handlers take it. */
export interface HookCall extends HookPayload {
  client: ClientId;
  event: HookEvent;
  conduct: Conduct;
  now: number;
  timeoutSeconds: number;
  tool?: 'shell' | 'spawn' | 'other';
  /** The client's own process, found by walking up from the hook. Costs a look at the process table. */
  sessionProcess(): ClientProcess | undefined;
  /** The session that calls, as the monitor names it. Costs the same look. */
  session(): SessionRef | undefined;
  /** The process that ran this hook. It may be below the session's own, but has the same arguments, and costs no look. */
  callerPid(): number | undefined;
}

/** Without a name, as when the payload was cut short, the registration's matcher tells. */
function toolOf({ client, match }: HookFlags, name: string | undefined): HookCall['tool'] {
  if (!name) return match === 'shell' || match === 'spawn' ? match : undefined;
  const { shell, spawn } = CLIENTS[client].hooks.tools;
  if (shell.test(name)) return 'shell';
  return match !== 'other' && spawn.test(name) ? 'spawn' : 'other';
}

export function toHookCall(
  flags: HookFlags,
  json: object,
  env: NodeJS.ProcessEnv,
  findProcess: HookCall['sessionProcess'],
): HookCall {
  const { client, event, timeoutSeconds } = flags;
  const hooks = CLIENTS[client].hooks;
  const payload = hooks.readPayload(json, env);
  const tool = toolOf(flags, payload.toolName);
  const conduct = once(() => conductOf(env, client, () => isHeadless(client, call.callerPid(), call.transcriptPath)));
  const call: HookCall = {
    ...payload,
    client,
    event,
    // Finding out may cost a look at the process table, and most calls never ask.
    get conduct() {
      return conduct();
    },
    now: Date.now(),
    timeoutSeconds,
    sessionId: payload.sessionId ?? ((hooks.sessionVariable && env[hooks.sessionVariable]) || undefined),
    tool,
    // Other tools have a `command` too, such as a patch.
    command: tool === 'shell' ? payload.command : undefined,
    sessionProcess: once(findProcess),
    session: () => sessionOf(call.sessionProcess(), call.sessionId && tokenOf(call.sessionId)),
    callerPid: () => parsePid(flags.caller) ?? call.sessionProcess()?.pid,
  };
  return call;
}
