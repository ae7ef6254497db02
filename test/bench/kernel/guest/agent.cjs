// The stand-in agent session. It plays a story and watches the light; told to `follow`, it acts on the fix once RED.
const { exec, spawn } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { lightOf } = require('./light.cjs');
const { STORIES } = require('./stories.cjs');
const { tell } = require('./tell.cjs');

const VERDICT = `${process.env.HOME}/.mac-pressure/published/verdict.json`;
const POLL_MS = 500;
const CALM_MS = 25_000;
/** A model's turn, between reading a warning and acting on it. */
const THINKING_MS = 5000;
const AFTER_KILL_MS = 15_000;

const env = { ...process.env, CLAUDECODE: '1', CLAUDE_PID: String(process.pid) };

const agent = {
  running: new Set(),
  width: Number.POSITIVE_INFINITY,
  start(program, options) {
    const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
    const child = spawn('node', [`${__dirname}/bin/${program}`, ...flags], { env, detached: true, stdio: 'inherit' });
    tell('started', { program, pid: child.pid });
    agent.running.add(child);
    return new Promise((resolve) => child.on('exit', () => resolve(agent.running.delete(child))));
  },
  run: (command) =>
    new Promise((resolve) => exec(command, { env }, (error, stdout) => resolve({ code: error?.code ?? 0, stdout }))),
};

function readVerdict() {
  try {
    const verdict = JSON.parse(readFileSync(VERDICT, 'utf8'));
    if (Date.now() <= verdict.expiresAt) return verdict;
  } catch {}
  return { light: 'UNKNOWN', reasons: [], culprits: [] };
}

async function followFix() {
  const [culprit] = JSON.parse((await agent.run('mac-pressure --json')).stdout).culprits;
  const { action, command } = culprit?.fix ?? {};
  await sleep(THINKING_MS);
  if (action === 'kill') {
    const { code, stdout } = await agent.run(command);
    tell('fixed', { action, code, said: stdout.slice(0, 300) });
  } else if (action === 'reduce-fanout') {
    agent.width = Math.ceil(agent.running.size / 2);
    for (const child of [...agent.running].slice(agent.width)) child.kill();
    tell('fixed', { action, code: 0, said: `kept ${agent.width} workers` });
  }
}

async function watch(untilAt, follows) {
  let [told, mayFix, endAt] = ['', follows, untilAt];
  while (Date.now() < endAt) {
    const seen = lightOf(readVerdict());
    if (JSON.stringify(seen) !== told) tell('light', seen);
    told = JSON.stringify(seen);
    if (mayFix && seen.light === 'RED') {
      mayFix = false;
      followFix();
    }
    if (/^oom_kill [1-9]/m.test(readFileSync('/proc/vmstat', 'utf8')))
      endAt = Math.min(endAt, Date.now() + AFTER_KILL_MS);
    await sleep(POLL_MS);
  }
}

async function main([name, conduct]) {
  const { play, seconds } = STORIES[name];
  while (readVerdict().light === 'UNKNOWN') await sleep(POLL_MS);
  await sleep(CALM_MS);
  tell('began');
  play(agent);
  await watch(Date.now() + seconds * 1000, conduct === 'follow');
  tell('ended');
  // Left running, they would keep the guest thrashing, and it could not hand over its trace.
  for (const child of agent.running) child.kill('SIGKILL');
  process.exit();
}

main(process.argv.slice(2));
