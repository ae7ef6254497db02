import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { writeAtomically } from '../../../src/store/files.ts';
import { needs, needsProgram } from '../needs.ts';
import { tempFolder } from '../sandbox.ts';

const INSIDE = fileURLToPath(new URL('inside-namespace.mjs', import.meta.url));
export const TRUST_CODEX = fileURLToPath(new URL('codex-trust.mjs', import.meta.url));

/** Returns the client's path: in `$MAC_PRESSURE_TEST_CLIENTS/<client>`, else on PATH. */
export function needsClient(context, client) {
  if (process.platform !== 'linux') context.skip('needs Linux network namespaces');
  const folder = process.env.MAC_PRESSURE_TEST_CLIENTS;
  const installed = folder && join(folder, client, 'node_modules', '.bin', client);
  return installed && existsSync(installed) ? installed : needsProgram(context, client);
}

/**
 * Runs a real client headless against a scripted model, with no account and only a loopback network.
 * Each model turn plays one of `steps`; any step may add `delayMs`, or a shell command to run `before` it:
 *
 * - `{ text }` ends the turn;
 * - `{ bash, background?, waitMs? }` runs a shell command, for real, and Codex waits that long for its end;
 * - `{ subagents: 3, steps, background? }` spawns three at once, each playing `steps`;
 * - `{ tool, input }` calls any tool by the client's name for it.
 *
 * `through` is shell text that starts the client as `"$@"`, and an empty `prompt` is left out of those words.
 * With `isRestricted` it may run only what its settings and `args` allow, and Codex keeps its sandbox.
 * The client sees only `env` and the few variables that it needs. It works in `cwd`, by default `<userHome>/project`.
 */
export async function runClient(context, options) {
  const { client, userHome, steps = [], prompt = 'Do the task.', args = [], env = {}, trustHooks = true } = options;
  const program = needsClient(context, client);
  const unshare = [needsProgram(context, 'unshare'), process.getuid() === 0 ? '-n' : '-rn'];
  const ip = needsProgram(context, 'ip');
  const mayUnshare = (await execa(unshare[0], [unshare[1], 'true'], { reject: false })).exitCode === 0;
  needs(context, mayUnshare, 'permission to make a network namespace');

  const cwd = options.cwd ?? join(userHome, 'project');
  const TMPDIR = join(userHome, 'tmp');
  for (const folder of [cwd, TMPDIR]) mkdirSync(folder, { recursive: true });
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin:/usr/sbin:/sbin`;
  const base = {
    PATH,
    HOME: userHome,
    TMPDIR,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    DOCKER_HOST: process.env.DOCKER_HOST,
  };
  const jobPath = join(tempFolder(), 'job.json');
  const resultPath = `${jobPath}.result`;
  const timeoutMs = options.timeoutMs ?? 110_000;
  const through = options.through ?? 'exec "$@"';
  const job = { client, program, through, ip, cwd, steps, prompt, args, trustHooks, timeoutMs, resultPath };
  const { hasDefaultModel, isRestricted } = options;
  writeAtomically(jobPath, JSON.stringify({ ...job, hasDefaultModel, isRestricted, env: { ...base, ...env } }));

  await execa(unshare[0], [unshare[1], process.execPath, INSIDE, jobPath], {
    env: { PATH },
    extendEnv: false,
    cancelSignal: context.signal,
  });
  const result = JSON.parse(readFileSync(resultPath, 'utf8'));
  return {
    // `exitCode`, `timedOut`, `pid`, `stdout`, `stderr`, `requests` as `{ thread, body }`,
    // and `calls` as `{ thread, name, input, result: { error, text } }`, each result as the model saw it.
    ...result,
    cwd,
    /** The JSON text of a thread's last request, which holds its whole conversation: `main` or `subagent-N`. */
    heard: (thread = 'main') => result.requests.findLast((request) => request.thread === thread)?.body ?? '',
  };
}
