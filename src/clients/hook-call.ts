import type { Conduct } from '../core/session.ts';
import type { ClientProcess, HookEvent } from './hooks.ts';
import type { ClientId } from './index.ts';

/** One hook payload, in the same shape for every client. Its strings are outside text. */
export interface HookCall {
  client: ClientId;
  event: HookEvent;
  conduct: Conduct;
  now: number;
  sessionId?: string;
  cwd?: string;
  transcriptPath?: string;
  /** Set in a subagent, and on its start and stop. */
  agentId?: string;
  tool?: 'shell' | 'spawn' | 'other';
  toolUseId?: string;
  /** The shell tool's command line. Never store or print it. */
  command?: string;
  /** A spawn whose tool call returns at launch, while the subagent goes on. */
  inBackground?: boolean;
  /** A spawn that is a workflow: how many subagents it runs at a time, none of which can be refused later. */
  workflowWidth?: number;
  /** Stop and SubagentStop: the subagents that still run. Left out when the client does not list them. */
  backgroundAgentIds?: string[];
  /** SessionStart: `startup`, `resume`, `clear` or `compact`. */
  source?: string;
  /** SessionEnd. */
  reason?: string;
  compactSummary?: string;
  lastAssistantMessage?: string;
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
