/** Claude Code's names, which the other clients' events are mapped to. */
export type HookEvent =
  | 'SessionStart'
  | 'UserPromptSubmit'
  | 'PreToolUse'
  | 'PostToolUse'
  | 'PostToolUseFailure'
  | 'SubagentStart'
  | 'SubagentStop'
  | 'Stop'
  | 'PostCompact'
  | 'SessionEnd';

export interface ClientProcess {
  pid: number;
  instanceId: string;
  /** It serves several sessions. */
  isHost?: boolean;
}

/** What a registration's matcher selects. The shell entry is told, since it never reads the payload. */
export type Match = 'shell' | 'spawn' | 'other' | 'clear';

export interface Subscription {
  /** The client's own name for the event. */
  event: string;
  matcher?: string;
  match?: Match;
}

/** How a client calls hooks, and what it accepts from them. */
export interface ClientHooks {
  /** The user's settings file that holds hooks. */
  settingsPath(env: NodeJS.ProcessEnv): string;
  /** From the client's event names to ours. Only names that old versions know: an unknown one voids the whole file. */
  events: Record<string, HookEvent>;
  /** Never depends on our config, and only grows at the end: Codex ties its trust to each hook's text and place. */
  subscriptions: Subscription[];
  /** In the client's unit. */
  timeoutOf(event: string): number;
  shellTools: string[];
  spawnTools: RegExp;
  /** For a tool that runs many subagents: how many at a time. */
  workflowWidth?(tool: string | undefined, env: NodeJS.ProcessEnv): number | undefined;
  /** Events whose output can add to the model's context. */
  contextEvents: HookEvent[];
  /** The variable that names the session in a hook's environment. `hooks/mac-pressure-hook` knows these too. */
  sessionVariable?: string;
  /** Whether the spawn's tool call returns at launch. */
  spawnsInBackground(toolInput: Record<string, unknown>): boolean;
  /** Whether the session runs without a person, where its environment does not say. */
  isHeadless?(call: { transcriptPath?: string; sessionProcess(): ClientProcess | undefined }): boolean;
  /** For a client that neither announces its subagents nor marks their calls: adds to the subagent's prompt. */
  briefSubagent?(toolInput: Record<string, unknown>, text: string): Record<string, unknown>;
  /** The output fields that refuse a tool call. */
  denial(reason: string): Record<string, unknown>;
}

export function byMatcher(event: string, matchers: Partial<Record<Match, string>>): Subscription[] {
  return Object.entries(matchers).map(([match, matcher]) => ({ event, matcher, match: match as Match }));
}

export const sameNames = (...events: HookEvent[]): Record<string, HookEvent> =>
  Object.fromEntries(events.map((event) => [event, event]));

export const permissionDenial = (reason: string): Record<string, unknown> => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason },
});
