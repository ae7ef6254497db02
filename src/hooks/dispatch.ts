import type { HookCall, HookHandler, HookReply } from '../clients/hook-call.ts';
import type { HookEvent } from '../clients/hooks.ts';
import { messageOf } from '../core/errors.ts';
import { SECOND_MS } from '../core/units.ts';
import type { Light } from '../core/verdict.ts';
import { weighCommand } from '../programs/weigh.ts';

/** With the wait for the payload, this stays under the timeout that we register. */
const HANDLER_DEADLINE_MS = 6 * SECOND_MS;

const GUARD_EVENTS: HookEvent[] = ['SubagentStart', 'SubagentStop', 'Stop', 'SessionEnd'];
const CONTINUITY_EVENTS: HookEvent[] = ['SessionStart', 'Stop', 'PostCompact', 'SessionEnd'];

export interface Handlers {
  guard: HookHandler;
  continuity: HookHandler;
  /** Told whether the guard has refused the call. */
  warning(call: HookCall, isRefused: boolean): HookReply;
}

function concernsGuard({ event, tool, command = '' }: HookCall, light: Light): boolean {
  if (tool === 'spawn' || GUARD_EVENTS.includes(event)) return true;
  return event === 'PreToolUse' && light === 'RED' && weighCommand(command) === 'heavy';
}

/** A handler that throws or hangs loses its own reply, and nothing else. */
async function isolated(
  name: string,
  handle: () => HookReply | Promise<HookReply>,
  deadlineMs: number,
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

/** The replies of the handlers that the call concerns, the warning first. */
export async function dispatch(
  call: HookCall,
  light: Light,
  handlers: Handlers,
  deadlineMs = HANDLER_DEADLINE_MS,
): Promise<HookReply[]> {
  const [guard, continuity] = await Promise.all([
    isolated('guard', () => (concernsGuard(call, light) ? handlers.guard(call) : {}), deadlineMs),
    isolated(
      'saved thread',
      () => (CONTINUITY_EVENTS.includes(call.event) ? handlers.continuity(call) : {}),
      deadlineMs,
    ),
  ]);
  const warning = await isolated('warning', () => handlers.warning(call, Boolean(guard.deny)), deadlineMs);
  return [warning, guard, continuity];
}
