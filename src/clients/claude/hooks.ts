import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { lenient } from '../../core/lenient.ts';
import { largest } from '../../core/lists.ts';
import { tryList, tryStat } from '../../store/files.ts';
import { commonOutput, readCommonPayload, textField } from '../common-hook-format.ts';
import { byMatcher, type ClientHooks, type Subagents, toolsNamed } from '../hooks.ts';
import { subagentsFolderOf } from './transcripts.ts';

const MATCHERS = { shell: 'Bash', spawn: 'Agent|Task|Workflow' };
const { tools, other } = toolsNamed(MATCHERS);

const backgroundTask = z.lazy(() => z.catch(z.object({ id: textField, type: textField, status: textField }), {}));

const ownFields = z.object({
  tool_input: lenient(z.object({ run_in_background: lenient(z.boolean()) })),
  background_tasks: lenient(z.array(backgroundTask)),
  compact_summary: textField,
  permission_mode: textField,
});

function runningSubagents(tasks: z.infer<typeof backgroundTask>[]): string[] | undefined {
  const running = tasks.filter(({ status = '' }) => !['completed', 'failed', 'killed'].includes(status));
  // A workflow is listed without its subagents.
  if (running.some(({ type }) => type === 'workflow')) return undefined;
  return running.filter(({ type }) => type === 'subagent').flatMap(({ id }) => id ?? []);
}

/** As Claude Code 2.1.358 works it out. */
function workflowWidth(env: NodeJS.ProcessEnv): number {
  const chosen = Number(env.CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS);
  const isValid = Number.isInteger(chosen) && chosen >= 1 && chosen <= 256;
  return isValid ? chosen : Math.min(16, Math.max(2, availableParallelism() - 2));
}

/** The folder of the workflow that last started a subagent. No payload names it. */
function latestWorkflow(subagentsFolder: string): string | undefined {
  const workflows = join(subagentsFolder, 'workflows');
  const folders = tryList(workflows).map((name) => join(workflows, name));
  return largest(folders, (folder) => tryStat(folder)?.mtimeMs ?? 0);
}

const subagents: Subagents = {
  // The payload names the parent's transcript.
  transcriptOf({ transcriptPath, agentId }, isWorkflow) {
    if (!transcriptPath?.endsWith('.jsonl')) return transcriptPath;
    const folder = subagentsFolderOf(transcriptPath);
    return `${(isWorkflow && latestWorkflow(folder)) || folder}/agent-${agentId}.jsonl`;
  },
  isResultOf: (line, toolUseId) => line.includes(`"tool_use_id":${JSON.stringify(toolUseId)}`),
  workflowAdvice: 'Use the Agent tool instead, or ask the person to lower CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS.',
};

export const hooks: ClientHooks = {
  subscriptions: [
    ...byMatcher('SessionStart', { other: '^(?!clear$)', clear: 'clear' }),
    { event: 'UserPromptSubmit' },
    ...byMatcher('PreToolUse', MATCHERS),
    ...byMatcher('PostToolUse', { ...MATCHERS, other }),
    ...byMatcher('PostToolUseFailure', MATCHERS),
    { event: 'SubagentStart' },
    { event: 'SubagentStop' },
    { event: 'Stop' },
    { event: 'PostCompact' },
    { event: 'SessionEnd' },
  ],
  eventNames: {},
  timeoutOf: (seconds) => seconds,
  startsCommandsTogether: false,
  sessionVariable: 'CLAUDE_CODE_SESSION_ID',
  // Old versions, which set only the first of these.
  mindsUnreadPayload: `[ -n "\${CLAUDE_CODE_ENTRYPOINT-}" ] && [ -z "\${CLAUDE_CODE_SESSION_ID-}" ]`,
  tools,
  subagents,
  readPayload(json, env) {
    const [common, own] = [readCommonPayload(json), ownFields.parse(json)];
    return {
      ...common,
      inBackground: own.tool_input?.run_in_background ?? true,
      workflowWidth: common.toolName === 'Workflow' ? workflowWidth(env) : undefined,
      backgroundAgentIds: own.background_tasks && runningSubagents(own.background_tasks),
      compactSummary: own.compact_summary,
      permissionMode: own.permission_mode,
      dropsContextOnFailure: !env.CLAUDE_CODE_SESSION_ID,
    };
  },
  contextEvents: [
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'PostToolUseFailure',
    'SubagentStart',
  ],
  output: commonOutput,
};
