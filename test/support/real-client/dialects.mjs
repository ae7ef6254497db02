// Per client: how to start it, read its requests, name its tools, and answer. Permissions are granted by flag,
// so that the settings under test stay as the installer wrote them.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const DUMMY_KEY = 'dummy-key';

const promptWords = (flag, prompt) => (prompt ? [flag, prompt] : []);
const partsOf = (content) => (typeof content === 'string' ? [{ text: content }] : (content ?? []));
const textOf = (content) =>
  partsOf(content)
    .map((part) => part.text ?? part.encrypted_content ?? '')
    .join('\n');
const eventStream = (events) =>
  events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join('');

function claudeBlock(block, delta, index) {
  return [
    { type: 'content_block_start', index, content_block: block },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
}

const claude = {
  launch: (url, { prompt, args, isRestricted }) => ({
    args: [
      ...promptWords('-p', prompt),
      ...'--output-format stream-json --verbose --permission-mode dontAsk'.split(' '),
      ...(isRestricted ? [] : ['--allowedTools', 'Bash,Agent']),
      ...args,
    ],
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: DUMMY_KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  }),
  turnPath: /\/v1\/messages(\?|$)/,
  prompts: (body) => body.messages.filter(({ role }) => role === 'user').map(({ content }) => textOf(content)),
  results: (body) =>
    body.messages
      .flatMap(({ content }) => partsOf(content))
      .filter(({ type }) => type === 'tool_result')
      .map((part) => ({ id: part.tool_use_id, error: part.is_error === true, text: textOf(part.content) })),
  bash: ({ bash, background }) => ({ name: 'Bash', input: { command: bash, run_in_background: background } }),
  spawn: (prompt, { background = false }) => ({
    name: 'Agent',
    input: { description: 'worker', prompt, subagent_type: 'general-purpose', run_in_background: background },
  }),
  reply({ id, calls, text, body }) {
    const usage = { input_tokens: 100, output_tokens: 1 };
    const toolBlocks = calls.flatMap(({ id, name, input }, index) =>
      claudeBlock(
        { type: 'tool_use', id, name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        index,
      ),
    );
    return eventStream([
      {
        type: 'message_start',
        message: { id, type: 'message', role: 'assistant', model: body.model, content: [], usage },
      },
      ...(calls.length ? toolBlocks : claudeBlock({ type: 'text', text: '' }, { type: 'text_delta', text }, 0)),
      { type: 'message_delta', delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]);
  },
};

/** Codex's default model is given its tools as an item of the input, and runs commands from a script. */
const laterTools = (body) => body.input.find(({ type }) => type === 'additional_tools')?.tools;

function codexCall({ id, name, input }, body) {
  const call = { call_id: id, name };
  if (laterTools(body) && name === 'exec_command') {
    const script = `text((await tools.exec_command(${JSON.stringify(input)})).output)`;
    return { ...call, type: 'custom_tool_call', name: 'exec', input: script };
  }
  const named = laterTools(body) && name === 'spawn_agent' ? { task_name: id, fork_turns: 'none' } : {};
  const group = (laterTools(body) ?? body.tools).find(({ tools }) => tools?.some((tool) => tool.name === name));
  return { ...call, type: 'function_call', arguments: JSON.stringify({ ...named, ...input }), namespace: group?.name };
}

const codex = {
  launch: (url, { prompt, args, trustHooks, hasDefaultModel, isRestricted }) => ({
    args: [
      ...'exec --json --skip-git-repo-check --sandbox'.split(' '),
      isRestricted ? 'workspace-write' : 'danger-full-access',
      // A model that Codex does not know gets its older tools.
      ...(hasDefaultModel ? [] : ['-m', 'scripted']),
      ...['-c', 'approval_policy="never"', '-c', 'model_provider="scripted"'],
      ...[
        '-c',
        `model_providers.scripted={name="scripted",base_url="${url}/v1",env_key="MODEL_KEY",wire_api="responses"}`,
      ],
      ...(trustHooks ? ['--dangerously-bypass-hook-trust'] : []),
      ...args,
      ...(prompt ? [prompt] : []),
    ],
    env: { MODEL_KEY: DUMMY_KEY },
  }),
  turnPath: /\/responses$/,
  tools: laterTools,
  prompts: (body) =>
    body.input
      .filter(({ role, type }) => role === 'user' || type === 'agent_message')
      .map(({ content }) => textOf(content)),
  results: (body) =>
    body.input
      .filter(({ type }) => type?.endsWith('_call_output'))
      .map((item) => ({ id: item.call_id, text: textOf(item.output) })),
  bash: ({ bash, background, waitMs }) => ({
    name: 'exec_command',
    input: { cmd: bash, yield_time_ms: background ? 250 : waitMs },
  }),
  spawn: (message) => ({ name: 'spawn_agent', input: { message } }),
  reply({ id, calls, text, body }) {
    const toolItems = calls.map((call) => codexCall(call, body));
    const message = { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] };
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    return eventStream([
      { type: 'response.created', response: { id } },
      ...(calls.length ? toolItems : [message]).map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id, usage } },
    ]);
  },
};

const gemini = {
  launch(url, { prompt, args, cwd, isRestricted }) {
    // No flag chooses the sign-in method, so it goes into the project's settings.
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
    };
    mkdirSync(join(cwd, '.gemini'), { recursive: true });
    writeFileSync(join(cwd, '.gemini', 'settings.json'), JSON.stringify(settings));
    return {
      args: [
        ...promptWords('-p', prompt),
        ...'--output-format stream-json -m gemini-2.5-flash --approval-mode'.split(' '),
        isRestricted ? 'default' : 'yolo',
        ...args,
      ],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: DUMMY_KEY, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    };
  },
  turnPath: /generateContent/i,
  prompts: (body) => body.contents.filter(({ role }) => role === 'user').map(({ parts }) => textOf(parts)),
  results: (body) =>
    body.contents
      .flatMap(({ parts }) => parts)
      .flatMap((part) => part.functionResponse ?? [])
      .map(({ id, response }) => ({ id, error: 'error' in response, text: response.error ?? response.output })),
  bash: ({ bash, background }) => ({ name: 'run_shell_command', input: { command: bash, is_background: background } }),
  spawn: (prompt) => ({ name: 'invoke_agent', input: { agent_name: 'generalist', prompt } }),
  finishSubagent: (response) => ({ name: 'complete_task', input: { result: { response } } }),
  reply({ calls, text, url }) {
    const parts = calls.length
      ? calls.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } }))
      : [{ text }];
    const answer = {
      candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 100, totalTokenCount: 110 },
    };
    return url.includes('stream') ? eventStream([answer]) : JSON.stringify(answer);
  },
};

export const DIALECTS = { claude, codex, gemini };
