#!/usr/bin/node
// A stand-in agent session that runs one shell command, between the hooks that `install` registered, if any.
// It ignores whatever they say.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { existsSync, readFileSync } = require('node:fs');
const { tell } = require('../tell.cjs');

const SETTINGS = `${process.env.HOME}/.claude/settings.json`;
const { hooks = {} } = existsSync(SETTINGS) ? JSON.parse(readFileSync(SETTINGS, 'utf8')) : {};
const [command] = process.argv.slice(2);
const id = `s${process.pid}`;
const env = {
  ...process.env,
  CLAUDECODE: '1',
  CLAUDE_PID: String(process.pid),
  CLAUDE_CODE_SESSION_ID: id,
  CLAUDE_CODE_ENTRYPOINT: 'cli',
};

async function runHook(hook, payload) {
  const options = { env, stdio: ['pipe', 'inherit', 'inherit'], timeout: hook.timeout * 1000 };
  const child = spawn('sh', ['-c', hook.command], options);
  // A hook with nothing to do leaves without reading.
  child.stdin.on('error', () => {}).end(JSON.stringify(payload));
  await once(child, 'exit');
}

function runHooks(event) {
  const call = { tool_name: 'Bash', tool_use_id: `t${process.pid}`, tool_input: { command } };
  const payload = { session_id: id, hook_event_name: event, cwd: process.cwd(), ...call };
  const groups = (hooks[event] ?? []).filter(({ matcher = '' }) => new RegExp(matcher).test('Bash'));
  const awaited = groups.flatMap((group) => group.hooks).filter(({ asyncRewake }) => !asyncRewake);
  return Promise.all(awaited.map((hook) => runHook(hook, payload)));
}

async function main() {
  await runHooks('PreToolUse');
  tell('admitted', { pid: process.pid });
  process.send('admitted');
  // The `exit` keeps the shell above its command, as a client's is.
  const shell = spawn('sh', ['-c', `${command}; exit $?`], { env, detached: true, stdio: 'inherit' });
  const [code] = await once(shell, 'exit');
  await runHooks(code === 0 ? 'PostToolUse' : 'PostToolUseFailure');
  process.send({ isDone: code === 0 });
  // A session outlives its command, until the guest stops.
  setInterval(() => {}, 60_000);
}

main();
