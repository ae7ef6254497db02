/** Claude Code's names, which the other clients' events are mapped to. */
export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'SubagentStart',
  'SubagentStop',
  'Stop',
  'PostCompact',
  'SessionEnd',
] as const;

export type HookEvent = (typeof HOOK_EVENTS)[number];

/** The time-outs that we register. The hook before a shell command may hold it, for `protect.maxHold` at most. */
export const HOOK_TIMEOUT_SECONDS = { usual: 10, holding: 900 };

/** Some clients cut a hook's text at this many characters. */
export const HOOK_TEXT_LIMIT = 10_000;

/** Left of the client's time-out, to take the lease and to reply. */
const REPLY_SECONDS = 3;

/** How long a hook with this time-out may hold a command. */
export const longestHoldSeconds = (timeoutSeconds: number): number => timeoutSeconds - REPLY_SECONDS;

/** What a registration's matcher selects. The shell entry is told, since it never reads the payload. */
type Match = 'shell' | 'spawn' | 'other' | 'clear';

interface Subscription {
  event: HookEvent;
  matcher?: string;
  match?: Match;
}

/** What a payload says, in the same shape for every client. Its strings are outside text. */
export interface HookPayload {
  sessionId?: string;
  cwd?: string;
  transcriptPath?: string;
  /** In the client's own words. */
  permissionMode?: string;
  /** This version of the client drops context that was given before a tool, when the tool then fails. */
  dropsContextOnFailure?: boolean;
  /** Set in a subagent, and on its start and stop. */
  agentId?: string;
  toolName?: string;
  toolUseId?: string;
  /** The shell tool's command line. Never store or print it. */
  command?: string;
  /** For a spawn: its tool call returns at launch, while the subagent goes on. */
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
}

/** Each gives the fields of a hook's output that carry one kind of text. */
export interface HookOutput {
  /** For the model. `eventName` is the client's own. */
  context(text: string, eventName: string): object;
  /** For the person. */
  notice(text: string): object;
  /** Refuses a tool call. */
  denial(reason: string): object;
  /** Adds to the prompt of the subagent that the payload spawns. For a client that has no event for its start. */
  briefing: ((text: string, payload: object) => object) | undefined;
}

export interface Subagents {
  /** The file that grows while a subagent works, given the payload of its start. */
  transcriptOf(start: Pick<HookPayload, 'transcriptPath' | 'agentId'>, isWorkflow: boolean): string | undefined;
  /** Whether a line of a transcript holds the result of this tool call. */
  isResultOf: ((line: string, toolUseId: string) => boolean) | undefined;
  /** What to do about a workflow that is too wide, for a client that has workflows. */
  workflowAdvice: string | undefined;
}

/** How a client calls hooks, and what it accepts from them. */
export interface ClientHooks {
  /**
   * Only events that old versions know, since an unknown one voids the whole file. The list never depends on our config,
   * and only grows at the end: a client may tie its trust to a hook's text and place.
   */
  subscriptions: Subscription[];
  /** The client's own name for each event that it calls something else. */
  eventNames: Partial<Record<HookEvent, string>>;
  /** In the client's unit, given the seconds that we want. */
  timeoutOf(seconds: number, event: HookEvent): number;
  /** It starts no command of a turn until the hooks of all of them have returned. */
  startsCommandsTogether: boolean;
  /** The variable that names the session in a hook's environment, which may differ from that of a command. */
  sessionVariable: string | undefined;
  /** A shell condition that holds under the versions that show an error when a hook leaves its payload unread. */
  mindsUnreadPayload: string | undefined;
  /** Match the names, in a payload, of the tools that run a shell command and of those that start subagents. */
  tools: { shell: RegExp; spawn: RegExp };
  subagents: Subagents;
  /** Never throws, whatever the object holds. */
  readPayload(json: object, env: NodeJS.ProcessEnv): HookPayload;
  /** Events whose output can add to the model's context. */
  contextEvents: HookEvent[];
  output: HookOutput;
}

/** One subscription for each matcher. */
export function byMatcher(event: HookEvent, matchers: Partial<Record<Match, string>>): Subscription[] {
  return Object.entries(matchers).map(([match, matcher]) => ({ event, matcher, match: match as Match }));
}

export const eventNameOf = ({ eventNames }: ClientHooks, event: HookEvent): string => eventNames[event] ?? event;

/** From the client's own name for each event that we hook, to ours. */
export const eventsOf = (hooks: ClientHooks): Map<string, HookEvent> =>
  new Map(hooks.subscriptions.map(({ event }) => [eventNameOf(hooks, event), event]));

/** From the names of a client's tools, separated by `|`: the patterns for its payloads, and a matcher for all other tools. */
export function toolsNamed({ shell, spawn }: { shell: string; spawn: string }): {
  tools: ClientHooks['tools'];
  other: string;
} {
  return {
    tools: { shell: new RegExp(`^(${shell})$`), spawn: new RegExp(`^(${spawn})$`) },
    other: `^(?!(${shell}|${spawn})$)`,
  };
}
