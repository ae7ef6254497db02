import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod/mini';
import { HOUR_MS } from '../../src/core/units.ts';
import { lifeOf, readProcess } from '../../src/process/identity.ts';
import { tryReadText, writeAtomically } from '../../src/store/files.ts';
import { homeAt } from '../../src/store/home.ts';
import { installedPath } from '../../src/store/installation.ts';
import { readJsonLines } from '../../src/store/log-file.ts';
import { outputLogs } from '../../src/supervise/output-log.ts';
import { socketArguments } from '../../src/supervise/tmux.ts';
import { needsProgram } from '../support/needs.ts';
import { BIN, sandbox, startProcess, verdictWith } from '../support/sandbox.ts';
import { endWithTest } from '../support/stand-in-session.ts';
import { openTerminal } from '../support/terminal.ts';
import { LINES, writeTranscript } from '../support/transcripts.ts';
import { until } from '../support/until.ts';

/** Notes how it was started, then idles. */
const AGENT = `
const fs = require('node:fs');
const { pid, env, argv } = process;
const stdin = require('node:tty').isatty(0) ? undefined : fs.readFileSync(0, 'utf8');
const helper = require('node:child_process').spawn('sleep', ['110'], { detached: !!env.CLAUDECODE, argv0: env.CLAUDECODE ? 'jest' : 'sleep' }).pid;
process.on('SIGUSR2', () => { process.kill(helper); process.exit(3); });
console.log('hello from ' + pid);
fs.appendFileSync(env.HOME + '/starts', JSON.stringify({ pid, helper, env, stdin, words: argv.slice(2), cwd: process.cwd() }) + '\\n');
`;
const QUICK = { checkEvery: '100ms', backoff: '100ms', startGap: 0, shedGap: 0, stopGrace: '1s' };
const HOSTILE = `'"; touch pwned; $(touch pwned) \`touch pwned\` #{pid} #(touch pwned) %s \\ ~ *;`;

function setUp(context, homeName = `m p'"$x#{a};`) {
  needsProgram(context, 'tmux');
  const box = sandbox();
  const home = homeAt(join(box.userHome, homeName));
  const env = { ...box.env, MAC_PRESSURE_HOME: home.root, TMUX_TMPDIR: box.userHome };
  const run = (...words) => box.run(['supervise', ...words], { env });
  const script = join(box.userHome, 'worker.cjs');
  writeFileSync(script, AGENT);
  onTestFinished(async () => {
    await run('stop');
    await execa('tmux', [...socketArguments(home), 'kill-server'], { env, reject: false });
  });
  const events = () => readJsonLines(home.crashLog, z.any()).map(({ name, event }) => `${name} ${event}`);
  const starts = () => readJsonLines(join(box.userHome, 'starts'), z.any());
  let supervisor = null;
  const rig = {
    ...{ home, env, run, events, starts, userHome: box.userHome, command: [process.execPath, script] },
    configure(supervise, rest = {}) {
      const gate = { maxLoadPerCore: 1000, minAvailable: 0, agentSettle: '200ms' };
      writeAtomically(home.config, JSON.stringify({ run: gate, supervise: { ...QUICK, ...supervise }, ...rest }));
    },
    light(light) {
      const reasons = light === 'GREEN' ? [] : [{ alert: 'mac_pressure_ram', resource: 'memory', light, text: 'RAM' }];
      writeAtomically(home.verdict, JSON.stringify(verdictWith({ light, reasons, expiresAt: Date.now() + HOUR_MS })));
    },
    supervise() {
      supervisor = box.start(['supervise'], { env });
      return supervisor;
    },
    nthStart: (count) =>
      until(
        () => `start ${count}: ${supervisor.output()}`,
        () => starts()[count - 1],
      ),
    event: (text) =>
      until(
        () => `${text}: ${supervisor.output()}`,
        () => events().includes(text),
      ),
    status: async () => JSON.parse((await run('status', '--json')).stdout),
  };
  rig.light('GREEN');
  return rig;
}

const isAlive = (pid) => readProcess(pid)?.zombie === false;

/** Fires the hook as the agent's client would. */
function fireHook({ env, cwd }, event, payload = {}, client = 'claude') {
  const input = JSON.stringify({ session_id: 'one', cwd, ...payload });
  return execa(installedPath('hooks/mac-pressure-hook'), ['--client', client, '--event', event], { env, input });
}

test('a crashed agent comes back with its context, and no text is ever run', async (context) => {
  const rig = setUp(context);
  const cwd = join(rig.userHome, HOSTILE);
  writeAtomically(join(cwd, 'a.env'), `TOKEN='hunter2 $(touch pwned);\n'\r\nMAC_PRESSURE_MODE=interactive\r\n`);
  const agent = { command: [...rig.command, HOSTILE, '', ';'], cwd, envFile: 'a.env', prompt: `${HOSTILE}\n` };
  rig.configure(
    { agents: { docs: agent }, services: { db: { command: rig.command } } },
    { continuity: { enabled: true } },
  );
  const supervisor = rig.supervise();
  await rig.nthStart(2);
  const [service, first] = [0, 4].map((count) => rig.starts().find(({ words }) => words.length === count));
  expect(first).toMatchObject({ cwd, words: [HOSTILE, '', ';', `${HOSTILE}\n`] });
  expect(first.env).toMatchObject({ TOKEN: 'hunter2 $(touch pwned);\n', MAC_PRESSURE_MODE: 'autonomous' });
  expect([service.env.TOKEN, service.env.MAC_PRESSURE_MODE]).toEqual([undefined, undefined]);

  const transcript = writeTranscript([]);
  await fireHook(first, 'SessionStart', { source: 'startup', transcript_path: transcript });
  writeTranscript([LINES.claude.assistant(`Half way through chapter two ${HOSTILE}`)], transcript);
  writeFileSync(join(first.env.MAC_PRESSURE_INBOX, 'note'), 'Add an index');
  process.kill(first.pid, 'SIGUSR2');
  const second = await rig.nthStart(3);
  const prompt = second.words.at(-1);
  expect(prompt).toMatch(/^mac-pressure restarted you at 20.*it exited with code 3.*Read the 1 pending message in/s);
  expect(prompt).not.toContain('Add an index');
  // Its command is no client, so only the hook can tell whose thread it may hear.
  const start = (client) => fireHook(second, 'SessionStart', { source: 'startup', session_id: 'two' }, client);
  expect(prompt + (await start('gemini')).stdout).not.toContain('chapter two');
  expect((await start('claude')).stdout).toContain('Half way through chapter two');
  expect(readFileSync(second.env.MAC_PRESSURE_PROMPT_FILE, 'utf8')).toMatch(/it exited with code 3.*Add an index/s);
  await rig.event('docs restarted');
  expect(rig.events()).toEqual(['db started', 'docs started', 'docs exited', 'docs restarted']);

  const logs = () => outputLogs(rig.home, 'docs').map((path) => readFileSync(path, 'utf8').trim());
  await until('the output', () => logs()[0]);
  expect(logs()).toEqual([`hello from ${second.pid}`, `hello from ${first.pid}`]);
  const ours = readdirSync(rig.home.root, { recursive: true }).map((name) => tryReadText(join(rig.home.root, name)));
  expect(ours.join() + supervisor.output()).not.toContain('hunter2');
  expect(
    readdirSync(rig.userHome, { recursive: true }).filter((name) => name.endsWith('/pwned') || name === 'pwned'),
  ).toEqual([]);
});

test.for([[[]], [['sh', '-c', 'exec "$@"', 'sh']]])(
  "a crashed session's test run is ended before its restart, and a prompt is never an option: %j",
  async ([wrapper], context) => {
    const rig = setUp(context);
    const client = join(rig.userHome, 'claude');
    writeFileSync(client, `process.env.CLAUDECODE = 1; process.env.CLAUDE_PID = process.pid; ${AGENT}`);
    rig.configure({ agents: { docs: { command: [...wrapper, process.execPath, client], prompt: '- one\n- two' } } });
    rig.supervise();
    const first = await rig.nthStart(1);
    expect(first.words).toEqual(['\n- one\n- two']);
    const { instanceId } = readProcess(endWithTest(first.helper));
    await until('its PID in the status', async () => (await rig.status()).units[0].pid === first.pid);
    process.kill(first.pid, 'SIGKILL');
    await rig.nthStart(2);
    expect(readJsonLines(rig.home.crashLog, z.any())[1].text).toMatch(
      /^it (was killed by signal (9|kill)|exited)\. Ended: /,
    );
    expect(lifeOf(instanceId)).toBe('gone');
  },
);

test('a hung agent is ended with its tree and told why', async (context) => {
  const rig = setUp(context);
  const agents = { docs: { command: rig.command, promptVia: 'stdin' } };
  rig.configure({ agents });
  rig.supervise();
  const first = await rig.nthStart(1);
  const { instanceId } = readProcess(first.helper);
  writeFileSync(first.env.MAC_PRESSURE_HEARTBEAT, '');
  process.kill(first.pid, 'SIGSTOP');
  rig.configure({ agents, staleAfter: '1s' });
  await rig.event('docs hung');
  rig.configure({ agents });
  const second = await rig.nthStart(2);
  expect(second).toMatchObject({ words: [], stdin: expect.stringContaining('it hung: no heartbeat for') });
  expect([isAlive(first.pid), lifeOf(instanceId)]).toEqual([false, 'gone']);
});

test('an agent that has never given a heartbeat is not taken for hung', async (context) => {
  const rig = setUp(context);
  rig.configure({ agents: { docs: { command: rig.command } }, staleAfter: '1s' });
  rig.supervise();
  const { pid } = await rig.nthStart(1);
  await rig.event('docs held');
  expect([rig.events(), isAlive(pid)]).toEqual([['docs started', 'docs held'], true]);
});

test('an agent that is no known client is not shed without a tier', async (context) => {
  const rig = setUp(context);
  rig.configure({ agents: { docs: { command: rig.command } } });
  rig.supervise();
  const { pid } = await rig.nthStart(1);
  rig.light('RED');
  await rig.event('docs held');
  expect([rig.events(), isAlive(pid)]).toEqual([['docs started', 'docs held'], true]);
});

test("a hook, a wait for the light and the agent's own file are each a heartbeat", async (context) => {
  const rig = setUp(context);
  rig.configure({ agents: { docs: { command: rig.command, heartbeat: 'beat' } } });
  rig.supervise();
  const agent = await rig.nthStart(1);
  await rig.event('docs started');
  const beats = [
    () => fireHook(agent, 'UserPromptSubmit'),
    () => writeFileSync(join(rig.userHome, 'beat'), ''),
    () => rig.light('RED') ?? startProcess(BIN, ['wait'], { env: agent.env }),
  ];
  rig.configure({ agents: { docs: { command: rig.command, heartbeat: 'beat', tier: 'keep' } } });
  for (const beat of beats) {
    const before = (await rig.status()).units[0].heartbeatAt;
    await beat();
    await until('a newer heartbeat', async () => (await rig.status()).units[0].heartbeatAt > before);
  }
  expect(rig.events()).toEqual(['docs started']);
});

test('sheds by tier while RED, touches nothing else, and restores by tier when GREEN', async (context) => {
  const rig = setUp(context);
  const { command } = rig;
  const bystander = startProcess('sleep', ['110']);
  rig.configure({
    agents: { b: { command, tier: 2 }, a: { command, tier: 1 }, c: { command, tier: 3 } },
    services: { db: { command } },
  });
  rig.supervise();
  await rig.nthStart(4);
  rig.light('RED');
  await until('three gone', () => rig.starts().filter(({ pid }) => isAlive(pid)).length === 1);
  rig.light('YELLOW');
  await until('the status to say why', async () =>
    /c +agent +3 +shed .*not GREEN yet/.test((await rig.run('status')).stdout),
  );
  rig.light('GREEN');
  expect((await rig.nthStart(7)).words[0]).toContain('stopped to free memory');
  await rig.event('a restarted');
  expect(rig.events().slice(4)).toEqual(['a shed', 'b shed', 'c shed', 'c restarted', 'b restarted', 'a restarted']);
  expect(isAlive(bystander.pid)).toBe(true);
});

test("a script's running step keeps it from being shed without a tier, and a kept one from being stopped", async (context) => {
  const rig = setUp(context);
  rig.configure({ agents: { docs: { command: ['sh', '-c', '"$@"; true', 'sh', ...rig.command] } } });
  rig.supervise();
  const { pid } = await rig.nthStart(1);
  rig.light('RED');
  await rig.event('docs held');
  const asAgent = { env: { ...rig.env, MAC_PRESSURE_MODE: 'autonomous' }, reject: false };
  expect((await execa(BIN, ['supervise', 'stop'], asAgent)).exitCode).toBe(77);
  expect((await rig.status()).units[0].paused).toBe(false);
  await execa(BIN, ['keep', `${pid}`], { env: rig.env });
  expect(await rig.run('stop')).toMatchObject({ exitCode: 77, stdout: expect.stringContaining(`node ${pid}`) });
  expect(isAlive(pid)).toBe(true);
  expect((await rig.run('stop', '--force')).exitCode).toBe(0);
  await until('the hang-up', () => !isAlive(pid));
});

test("closing a supervised session reckons with its pane's hang-up, which a kept job would not survive", async (context) => {
  const rig = setUp(context);
  const client = join(rig.userHome, 'claude');
  writeFileSync(client, AGENT);
  rig.configure({ agents: { docs: { command: [process.execPath, client] } } });
  rig.supervise();
  const { pid, helper } = await rig.nthStart(1);
  await execa(BIN, ['keep', `${helper}`], { env: rig.env });
  const { all } = await execa(BIN, ['sessions', 'close', `${pid}`, '--dry-run', '--force'], {
    env: rig.env,
    extendEnv: false,
    reject: false,
    all: true,
  });
  expect(all).toMatch(new RegExp(`Would end: .*sleep ${helper}`));
});

test('pause and stop are honoured, there is one supervisor, and the next takes over', async (context) => {
  const rig = setUp(context);
  rig.configure({ agents: { docs: { command: rig.command } } });
  const first = rig.supervise();
  const { pid } = await rig.nthStart(1);
  expect(await rig.run()).toMatchObject({
    exitCode: 77,
    stderr: expect.stringContaining(`already running (PID ${first.pid})`),
  });
  await rig.event('docs started');
  first.kill('SIGKILL');
  await first.exited;
  const second = rig.supervise();
  await until('the next supervisor', async () => (await rig.status()).supervisorPid === second.pid);
  await until('the agent to be taken over', async () => (await rig.status()).units[0].pid === pid);

  await rig.run('pause');
  process.kill(pid, 'SIGUSR2');
  await until('its end', () => !isAlive(pid));
  await sleep(1000);
  expect(await rig.status()).toMatchObject({ paused: true, units: [{ pid: null }] });
  expect(rig.starts()).toHaveLength(1);
  await rig.run('resume');
  const again = await rig.nthStart(2);

  expect((await rig.run('stop', 'docs')).exitCode).toBe(0);
  await sleep(500);
  expect([isAlive(again.pid), isAlive(again.helper), rig.starts().length]).toEqual([false, false, 2]);
  await rig.run('resume', 'docs');
  const last = await rig.nthStart(3);
  second.kill('SIGTERM');
  expect([(await second.exited)[0], isAlive(last.pid)]).toEqual([0, true]);
});

test('a crash loop, and a start that cannot work, give up and notify', async (context) => {
  const rig = setUp(context);
  const notes = join(rig.userHome, 'notes');
  writeFileSync(join(rig.userHome, 'a.env'), 'hunter2');
  const agents = { loop: { command: ['sh', '-c', 'exit 7'] }, broken: { command: rig.command, envFile: 'a.env' } };
  rig.configure({ agents, maxRestarts: 2 }, { notify: { command: ['sh', '-c', 'echo "$*" >> "$0"', notes] } });
  rig.supervise();
  await until(
    'both notifications',
    () => existsSync(notes) && readFileSync(notes, 'utf8').match(/keeps failing/g)?.length === 2,
  );
  expect(rig.events().filter((event) => event === 'loop exited')).toHaveLength(3);
  const { stdout } = await rig.run('status');
  expect(stdout).toMatch(
    /loop .* gave-up .*it exited with code 7.*supervise resume loop\nbroken .* gave-up .*a\.env, line 1: expected NAME=value/,
  );
  expect(stdout + readFileSync(notes, 'utf8')).not.toContain('hunter2');
});

test('enable runs the supervisor as a service, and disable ends it and leaves the agent', async (context) => {
  const rig = setUp(context);
  // With no service manager that answers, our own keeper runs it.
  const programs = join(rig.userHome, 'bin');
  for (const name of ['launchctl', 'systemctl', 'loginctl', 'crontab'])
    writeAtomically(join(programs, name), '#!/bin/sh\nexit 1\n', 0o700);
  rig.env.PATH = `${programs}:${rig.env.PATH}`;
  rig.configure({ agents: { docs: { command: rig.command } } });
  onTestFinished(() => rig.run('disable'));
  expect((await rig.run('enable')).exitCode).toBe(0);
  const { pid } = await until('the agent', () => rig.starts()[0]);
  await rig.run('disable');
  await until('the supervisor to end', async () => (await rig.status()).supervisorPid === null);
  expect(isAlive(pid)).toBe(true);
});

test('attach shows the pane, and its Ctrl-C ends the command as a signal would', async (context) => {
  const rig = setUp(context, 'home');
  rig.configure({ agents: { docs: { command: rig.command } } });
  rig.supervise();
  const { pid } = await rig.nthStart(1);
  const { type, press, shows } = openTerminal(context, rig.env);
  type(`'${BIN}' supervise attach docs`);
  await shows(new RegExp(`hello from ${pid}`));
  press('C-c');
  await rig.event('docs exited');
  expect((await rig.status()).units[0].lastDown.text).toMatch(/^it (was killed by signal (2|int)|exited)$/);
  await shows(new RegExp(`hello from ${(await rig.nthStart(2)).pid}`));
});

test('says so when tmux is missing', async (context) => {
  const rig = setUp(context);
  rig.configure({ agents: { docs: { command: rig.command } } });
  const env = { ...rig.env, PATH: rig.userHome };
  const result = await execa(process.execPath, [installedPath('dist/main.js'), 'supervise'], { env, reject: false });
  expect(result).toMatchObject({ exitCode: 77, stderr: expect.stringContaining('needs tmux 3 or later') });
});

test('says so when there is nothing to supervise, or no such name', async (context) => {
  const { run } = setUp(context);
  expect(await run()).toMatchObject({ exitCode: 65, stderr: expect.stringContaining('nothing to supervise') });
  expect((await run('pause', '../x')).exitCode).toBe(64);
  expect((await run('stauts')).exitCode).toBe(64);
});

test.for(['short', 'long'.repeat(25)])(
  'a purge of the home %s leaves a running agent within reach',
  async (name, context) => {
    const rig = setUp(context, name);
    const purge = () => execa(BIN, ['uninstall', '--purge'], { env: rig.env, extendEnv: false, reject: false });
    rig.configure({ agents: { docs: { command: rig.command } } });
    const supervisor = rig.supervise();
    const { pid } = await rig.nthStart(1);
    await until('its state', async () => (await rig.status()).units[0].pid === pid);
    expect(await purge()).toMatchObject({ exitCode: 77, stderr: expect.stringContaining('a supervisor still runs') });
    supervisor.kill('SIGTERM');
    await supervisor.exited;

    expect((await purge()).stdout).toContain('supervised agents still run');
    expect(existsSync(rig.home.verdict)).toBe(false);
    const panes = await execa('tmux', [...socketArguments(rig.home), 'list-panes', '-aF#{pane_pid}'], { env: rig.env });
    expect([panes.stdout, isAlive(pid)]).toEqual([`${readProcess(readProcess(pid).ppid).ppid}`, true]);

    await rig.run('stop');
    await until('a purge to leave nothing', async () => (await purge()) && !existsSync(rig.home.root));
  },
);
