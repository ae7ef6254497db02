import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { attempt } from '../../src/core/errors.ts';
import { lifeOf, readProcess } from '../../src/process/identity.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { startProcess, tempFolder } from './sandbox.ts';

// Starts what it is told to, as a client would, and ends by itself if its test forgets it.
const SCRIPT = `
const { spawn } = require('node:child_process');
process.on('message', ({ id, argv, env, detached, capture, input, mcp }) => {
  const stdio = capture ? 'pipe' : [mcp ? 'pipe' : 'ignore', 'ignore', 'ignore'];
  const child = spawn(argv[0], argv.slice(1), { env: { ...process.env, ...env }, detached, stdio });
  child.on('error', (error) => process.send({ id, error: error.message }));
  if (!capture) return child.on('spawn', () => process.send({ id, pid: child.pid }));
  const out = { stdout: '', stderr: '' };
  for (const name in out) child[name].on('data', (chunk) => { out[name] += chunk; });
  child.stdin.on('error', () => {}).end(input);
  child.on('close', (exitCode) => process.send({ id, exitCode, ...out }));
});
process.on('disconnect', () => process.exit());
process.send({ id: 0 });
`;

/** The variables that each client gives to a shell command, and to an MCP server. */
function marksOf(client, pid, sessionId, isMcp) {
  if (client === 'gemini') return { GEMINI_CLI: '1' };
  if (client === 'codex') return isMcp ? {} : { CODEX_SESSION_ID: sessionId, CODEX_THREAD_ID: sessionId };
  return { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: sessionId, ...(!isMcp && { CLAUDE_PID: String(pid) }) };
}

/** Ends a process with the test, wherever it hangs by then, unless its PID has passed to another. */
export function endWithTest(pid) {
  const instanceId = readProcess(pid)?.instanceId;
  onTestFinished(() => {
    // It may exit between the check and the signal.
    if (instanceId && lifeOf(instanceId) === 'alive') attempt(() => process.kill(pid, 'SIGKILL'));
  });
  return pid;
}

/**
 * A real process that the probe takes for an agent session. Pass the sandbox's `env`, so that its HOME is the test's.
 * With `status`, a Claude Code session also gets its registry entry.
 */
export async function startSession({
  client = 'claude',
  cwd = tempFolder(),
  env = {},
  args = [],
  status = undefined,
} = {}) {
  const script = join(tempFolder(), client);
  const sessionId = randomUUID();
  const sessionEnv = { ...process.env, ...env };
  mkdirSync(cwd, { recursive: true });
  writeFileSync(script, SCRIPT);
  const options = { cwd, env: sessionEnv, detached: true, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] };
  const child = startProcess(process.execPath, [script, ...args], options);
  const { pid } = child;
  const waiting = new Map();
  const answer = (id) => new Promise((resolve) => waiting.set(id, resolve));
  child.on('message', (message) => waiting.get(message.id)(message));
  await answer(0);

  async function ask(argv, { env: extra = {}, mcp = false, ...rest }) {
    const id = waiting.size;
    const answered = answer(id);
    // As from a client's shell, `_` names the command, and not whatever started the tests.
    const env = { _: argv[0], ...marksOf(client, pid, sessionId, mcp), ...extra };
    child.send({ id, argv, env, detached: !mcp, mcp, ...rest });
    const { error, ...result } = await answered;
    if (error) throw new Error(error);
    return result;
  }

  const startedAt = Date.now();
  function setStatus(newStatus, statusUpdatedAt = Date.now()) {
    const entry = { pid, sessionId, cwd, startedAt, status: newStatus, statusUpdatedAt };
    writeAtomically(join(sessionEnv.HOME, '.claude/sessions', `${pid}.json`), JSON.stringify(entry));
  }
  if (status) setStatus(status);

  return {
    pid,
    cwd,
    sessionId,
    setStatus,
    /** Starts a shell command, or with `mcp: true` an MCP server, and returns its PID. It is ended with the test. */
    run: async (argv, runOptions = {}) => endWithTest((await ask(argv, runOptions)).pid),
    /** Runs a command to its end, with optional `input` and `env`: `{ exitCode, stdout, stderr }`. */
    exec: (argv, runOptions = {}) => ask(argv, { ...runOptions, capture: true }),
    /** Kills the session alone, so that what it started is orphaned. */
    async end() {
      child.kill('SIGKILL');
      await child.exited;
    },
  };
}
