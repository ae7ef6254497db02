import type { HookCall } from '../clients/hook-call.ts';
import { CLIENTS } from '../clients/index.ts';
import { conductOf } from '../sessions/conduct.ts';
import type { HookFlags } from './flags.ts';
import { asRecord, type Payload } from './payload.ts';

const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

function once<T>(compute: () => T): () => T {
  let result: [T] | undefined;
  return () => {
    result ??= [compute()];
    return result[0];
  };
}

function toolOf({ client, match }: HookFlags, name: string | undefined): HookCall['tool'] {
  if (!name) return match === 'shell' || match === 'spawn' ? match : undefined;
  if (CLIENTS[client].hooks.shellTools.includes(name)) return 'shell';
  return match !== 'other' && CLIENTS[client].hooks.spawnTools.test(name) ? 'spawn' : 'other';
}

function runningSubagents(tasks: unknown): string[] | undefined {
  if (!Array.isArray(tasks)) return undefined;
  const running = tasks
    .map(asRecord)
    .filter(({ status }) => !['completed', 'failed', 'killed'].includes(status as string));
  // A workflow is listed without its subagents.
  if (running.some(({ type }) => type === 'workflow')) return undefined;
  return running.filter(({ type }) => type === 'subagent').flatMap(({ id }) => textOf(id) ?? []);
}

/** A payload in the shape that handlers take. A field of the wrong type counts as missing. */
export function toHookCall(
  flags: HookFlags,
  payload: Payload,
  env: NodeJS.ProcessEnv,
  findSession: HookCall['sessionProcess'],
): HookCall {
  const { client, event } = flags;
  const adapter = CLIENTS[client].hooks;
  const input = asRecord(payload.tool_input);
  const tool = toolOf(flags, textOf(payload.tool_name));
  const isHeadless = (): boolean => {
    try {
      return adapter.isHeadless?.(call) ?? false;
    } catch {
      return false;
    }
  };
  const conduct = once(() => conductOf(env, client, isHeadless));
  const call: HookCall = {
    client,
    event,
    // Finding out may cost a look at the process table, and most calls never ask.
    get conduct() {
      return conduct();
    },
    now: Date.now(),
    sessionId: textOf(payload.session_id) ?? (adapter.sessionVariable && textOf(env[adapter.sessionVariable])),
    cwd: textOf(payload.cwd),
    transcriptPath: textOf(payload.transcript_path),
    agentId: textOf(payload.agent_id),
    tool,
    toolUseId: textOf(payload.tool_use_id),
    command: tool === 'shell' ? textOf(input.command) : undefined,
    inBackground: tool === 'spawn' ? adapter.spawnsInBackground(input) : undefined,
    workflowWidth: adapter.workflowWidth?.(textOf(payload.tool_name), env),
    backgroundAgentIds: runningSubagents(payload.background_tasks),
    source: textOf(payload.source),
    reason: textOf(payload.reason),
    compactSummary: textOf(payload.compact_summary),
    lastAssistantMessage: textOf(payload.last_assistant_message ?? payload.prompt_response),
    sessionProcess: once(findSession),
  };
  return call;
}
