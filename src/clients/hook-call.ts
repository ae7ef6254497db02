import type { Conduct } from '../core/session.ts';
import type { ClientProcess, HookEvent, HookPayload } from './hooks.ts';
import type { ClientId } from './index.ts';

/** One call of a hook, as the handlers take it. */
export interface HookCall extends HookPayload {
  client: ClientId;
  event: HookEvent;
  conduct: Conduct;
  now: number;
  tool?: 'shell' | 'spawn' | 'other';
  /** The client's own process, found by walking up from the hook. Costs a look at the process table. */
  sessionProcess(): ClientProcess | undefined;
}

export interface HookReply {
  /** For the model. */
  context?: string;
  /** For the subagent that this call spawns, where the client has no event for its start. */
  briefing?: string;
  /** For the person. */
  notice?: string;
  /** Refuses the tool call, with this reason. */
  deny?: string;
}

export type HookHandler = (call: HookCall) => Promise<HookReply>;
