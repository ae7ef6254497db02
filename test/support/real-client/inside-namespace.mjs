// Started by run-client.ts in a new network namespace: serves the scripted model, and runs one client against it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync, writeFileSync } from 'node:fs';
import { DIALECTS } from './dialects.mjs';
import { startScriptedModel } from './scripted-model.mjs';

const GRACE_MS = 5000;

const job = JSON.parse(readFileSync(process.argv[2], 'utf8'));
execFileSync(job.ip, ['link', 'set', 'lo', 'up']);
const dialect = DIALECTS[job.client];
const model = await startScriptedModel(dialect, job.steps);
const launch = dialect.launch(model.url, job);

// Files, not pipes: a background command that outlives the client would hold a pipe open.
const outputPaths = ['stdout', 'stderr'].map((name) => `${job.resultPath}.${name}`);
const child = spawn('/bin/sh', ['-c', job.through, 'sh', job.program, ...launch.args], {
  cwd: job.cwd,
  env: { ...launch.env, ...job.env },
  detached: true,
  stdio: ['ignore', ...outputPaths.map((path) => openSync(path, 'w'))],
});

function signalGroup(signal) {
  try {
    process.kill(-child.pid, signal);
  } catch {
    // Nothing is left in the group.
  }
}

let timedOut = false;
function stop() {
  timedOut = true;
  // TERM first, so that the client can end its shell commands, which lead their own groups.
  signalGroup('SIGTERM');
  setTimeout(() => signalGroup('SIGKILL'), GRACE_MS);
}
setTimeout(stop, job.timeoutMs);
process.on('SIGTERM', stop).on('SIGINT', stop);

const [exitCode] = await once(child, 'exit');
signalGroup('SIGKILL');
const [stdout, stderr] = outputPaths.map((path) => readFileSync(path, 'utf8'));
const { requests, calls } = model;
writeFileSync(job.resultPath, JSON.stringify({ pid: child.pid, exitCode, timedOut, stdout, stderr, requests, calls }));
process.exit(0);
