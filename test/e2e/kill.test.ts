import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readProcess } from '../../src/process/identity.ts';
import { readEvents } from '../../src/store/event-log.ts';
import { lit } from '../support/lit-verdicts.ts';
import { isRunning } from '../support/main-job.ts';
import { descendantsOf } from '../support/monitor.ts';
import { needs } from '../support/needs.ts';
import { BIN, sandbox, startProcess, verdictWith } from '../support/sandbox.ts';
import { endWithTest, startSession } from '../support/stand-in-session.ts';
import { openTerminal } from '../support/terminal.ts';
import { until } from '../support/until.ts';

const AUTONOMOUS = { env: { MAC_PRESSURE_MODE: 'autonomous' } };
const RUNAWAY = { fix: { action: 'ask-person', text: 'stop it', killWithConsent: true } };

/** Publishes culprit `c7f3a91` with these processes. */
function offer(box, pids, fields = {}) {
  const culprit = { processes: pids.map((pid) => readProcess(pid)), ...fields };
  box.publish({ ...lit('RED', { culprit: { owner: undefined, ...culprit } }), expiresAt: Date.now() + 600_000 });
}

const startSleeper = () => startProcess('sleep', ['120']).pid;

test('rehearses, kills, reports what it freed, and logs kills and refusals', async () => {
  const box = sandbox();
  const [listed, bystander] = [startSleeper(), startSleeper()];
  offer(box, [listed]);
  expect(await box.run(['--kill', `${listed}`, `${bystander}`])).toMatchObject({ exitCode: 77 });
  const stdout = expect.stringContaining('Dry run: would end 1 process');
  expect(await box.run(['--kill', 'c7f3a91', '--dry-run'])).toMatchObject({ exitCode: 0, stdout });
  expect(isRunning(listed)).toBe(true);

  const killed = await box.run(['--json', '--kill', `${listed}`]);
  expect([killed.exitCode, isRunning(listed), isRunning(bystander)]).toEqual([0, false, true]);
  expect(JSON.parse(killed.stdout)).toMatchObject({ ended: 1, culprits: [{ processes: [{ outcome: 'terminated' }] }] });
  expect(JSON.parse(killed.stdout).freedBytes).toBeGreaterThan(0);
  expect(readEvents(box.home).filter(({ type }) => type !== 'signalled')).toMatchObject([
    { type: 'kill-refused', text: expect.stringContaining(`does not list ${bystander}`) },
    { type: 'kill', culprits: [{ id: 'c7f3a91', processes: [{ pid: listed }] }] },
  ]);
});

test('spares a kept process and its own ancestors, whatever the verdict says', async () => {
  const box = sandbox();
  const wanted = startSleeper();
  offer(box, [wanted, process.pid]);
  await box.run(['keep', `${wanted}`]);
  const { exitCode, stdout } = await box.run(['--kill', 'c7f3a91', '--json']);
  expect(JSON.parse(stdout).culprits[0].processes.map(({ outcome }) => outcome)).toEqual(['kept', 'ancestor']);
  expect([exitCode, isRunning(wanted)]).toEqual([77, true]);
});

test('a spawner that ignores TERM gets no chance to replace its child', async () => {
  const box = sandbox();
  const births = join(box.userHome, 'births');
  const loop = `trap : TERM; for n in 1 2 3; do echo $n >> "$0"; sleep 60; done`;
  const spawner = startProcess('sh', ['-c', loop, births]);
  const child = await until('the child', () => descendantsOf(spawner.pid).find(({ name }) => name === 'sleep'));
  offer(box, [endWithTest(child.pid), spawner.pid]);
  expect(await box.run(['--kill', 'c7f3a91'])).toMatchObject({ exitCode: 0 });
  expect([readFileSync(births, 'utf8'), isRunning(child.pid)]).toEqual(['1\n', false]);
});

test("a session kills its own work, and another's only on the person's word, which an autonomous run lacks", async () => {
  const box = sandbox();
  const [owner, other] = [await startSession({ env: box.env }), await startSession({ env: box.env })];
  const pids = [await owner.run(['sleep', '120']), await owner.run(['sleep', '120'])];
  offer(box, pids, { owner: { pid: owner.pid, client: 'claude', project: 'shop', ended: false } });
  const kill = (session, flags, options) => session.exec([BIN, '--kill', `${pids[0]}`, ...flags], options);

  const refusal = (words) => ({ exitCode: 77, stderr: expect.stringContaining(words) });
  expect(await kill(other, [])).toMatchObject(refusal('a living session (Claude Code in shop'));
  expect(await kill(other, ['--confirmed'], AUTONOMOUS)).toMatchObject(refusal('only what it started'));
  expect(pids.map(isRunning)).toEqual([true, true]);
  expect(await kill(other, ['--confirmed'])).toMatchObject({ exitCode: 0 });
  expect(await owner.exec([BIN, '--kill', 'c7f3a91'], AUTONOMOUS)).toMatchObject({ exitCode: 0 });
  expect(pids.map(isRunning)).toEqual([false, false]);
});

test("a headless client's run is autonomous without being told so", async () => {
  const box = sandbox();
  const pid = startSleeper();
  offer(box, [pid], { owner: { pid: 99, ended: true } });
  const run = await startSession({ client: 'gemini', args: ['-p', 'tidy up'], env: box.env });
  const stderr = expect.stringContaining('an autonomous run may kill only what it started');
  expect(await run.exec([BIN, '--kill', 'c7f3a91'])).toMatchObject({ exitCode: 77, stderr });
  const attended = await startSession({ client: 'gemini', env: box.env });
  expect(await attended.exec([BIN, '--kill', 'c7f3a91'])).toMatchObject({ exitCode: 0 });
});

test('a person at a terminal is asked before a runaway of theirs is ended', async (context) => {
  const box = sandbox();
  const pid = startSleeper();
  offer(box, [pid], RUNAWAY);
  const terminal = openTerminal(context, { ...box.env, BIN });
  for (const [answer, exitCode] of [
    ['', 77],
    ['y', 0],
  ]) {
    expect(isRunning(pid)).toBe(true);
    terminal.type('clear; "$BIN" --kill c7f3a91; echo "exit $?"');
    await terminal.shows(/End it\? \[y\/N\]\s*$/);
    terminal.type(answer);
    await terminal.shows(new RegExp(`exit ${exitCode}`));
  }
  expect(isRunning(pid)).toBe(false);
});

test('explains a signal that a sandbox forbids', async () => {
  const box = sandbox();
  const pid = startSleeper();
  offer(box, [pid]);
  const sandboxRules = join(box.userHome, 'forbid.cjs');
  writeFileSync(sandboxRules, `process.kill = () => { throw Object.assign(new Error('kill'), { code: 'EPERM' }); };`);
  const result = await box.run(['--kill', 'c7f3a91'], { env: { NODE_OPTIONS: `--require ${sandboxRules}` } });
  expect(result).toMatchObject({ exitCode: 77, stdout: expect.stringContaining('Run this outside the sandbox') });
});

test("never signals another user's process, even as root", async (context) => {
  if (process.getuid() !== 0) context.skip('needs root, to start a process as another user');
  const box = sandbox();
  const { pid } = startProcess('sleep', ['120'], { uid: 54_321, cwd: '/' });
  offer(box, [pid]);
  const stdout = expect.stringContaining('belongs to another user');
  expect(await box.run(['--kill', 'c7f3a91'])).toMatchObject({ exitCode: 77, stdout });
  expect(isRunning(pid)).toBe(true);
});

// In a PID namespace of its own, the next PID can be chosen. The same program then gets the listed one's PID.
const REUSE = `
sleep 120 & listed=$!
until [ "$(cat /proc/$listed/comm)" = sleep ]; do :; done
"$BIN" keep $listed >/dev/null
"$NODE" -e 'const [kept] = require(process.argv[1]).kept, verdict = JSON.parse(process.env.VERDICT);
  verdict.culprits[0].processes = [kept]; console.log(JSON.stringify(verdict))' "$SILENCES" > "$VERDICT_FILE"
rm "$SILENCES"
"$BIN" --kill $listed --dry-run >/dev/null; echo "before: $?"
kill $listed; wait $listed
echo $((listed - 1)) > /proc/sys/kernel/ns_last_pid
sleep 120 & echo "same PID: $(($! == listed))"
"$BIN" --kill $listed; echo "after: $?"
kill -0 $listed && echo spared
`;

test('refuses a PID that the kernel has really given to another process', async (context) => {
  const unshare = ['-Urpf', '--mount-proc', '--kill-child', 'sh', '-c'];
  const canChoosePids = spawnSync('unshare', [...unshare, 'echo 9 > /proc/sys/kernel/ns_last_pid']).status === 0;
  needs(context, canChoosePids, 'PID namespaces');
  const box = sandbox();
  box.publish();
  const env = {
    ...box.env,
    BIN,
    NODE: process.execPath,
    SILENCES: join(box.home.root, 'silences.json'),
    VERDICT: JSON.stringify(verdictWith({ ...lit('RED'), expiresAt: Date.now() + 600_000 })),
    VERDICT_FILE: box.home.verdict,
  };
  const { stdout } = spawnSync('unshare', [...unshare, REUSE], { env, encoding: 'utf8' });
  expect(stdout).toMatch(/^before: 0\nsame PID: 1\n.*now belongs to another process.*after: 77\nspared\n$/s);
});

test('`end` kills what needs no consent, and takes none in any spelling', async () => {
  const box = sandbox();
  const pid = startSleeper();
  offer(box, [pid], RUNAWAY);
  expect(await box.run(['end', 'c7f3a91'])).toMatchObject({
    exitCode: 77,
    stderr: expect.stringContaining('Ask them. If they agree: mac-pressure --kill c7f3a91 --confirmed'),
  });
  for (const [words, exitCode] of [
    ['c7f3a91 --confirmed', 64],
    ['--confirmed c7f3a91', 64],
    ['c7f3a91 --kill c7f3a91 --confirmed', 64],
    ['c7f3a91 -- --confirmed', 77],
  ]) {
    expect(await box.run(['end', ...words.split(' ')])).toMatchObject({ exitCode });
  }
  expect(isRunning(pid)).toBe(true);
  offer(box, [pid]);
  expect([(await box.run(['end', 'c7f3a91'])).exitCode, isRunning(pid)]).toEqual([0, false]);
});
