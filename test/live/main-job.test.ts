import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { installedPath } from '../../src/store/installation.ts';
import {
  hoarder,
  isRunning,
  leftoverRule,
  ORPHANS_TIMEOUT_MS,
  runMainJob,
  takeTurnWithOrphans,
} from '../support/main-job.ts';
import { ENGINES, useOnlyRules, verdictWhen } from '../support/monitor.ts';
import { BIN, sandbox } from '../support/sandbox.ts';
import { startSession } from '../support/stand-in-session.ts';
import { until } from '../support/until.ts';

vi.setConfig({ testTimeout: ORPHANS_TIMEOUT_MS });

test.for(ENGINES)(
  'on %s, a strain lights the light, a hook gives the fix, and the kill brings GREEN back',
  (engine, context) => runMainJob(context, engine),
);

function contentsUnder(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths.filter((path) => lstatSync(path).isFile()).map((path) => `${path}\n${readFileSync(path, 'latin1')}`);
}

test("orphaned workers are killed as one group, a living session's tests are spared, and no secret leaks", async () => {
  await takeTurnWithOrphans();
  const secret = 'hunter2xq9';
  const box = sandbox();
  useOnlyRules(box.home.rules, leftoverRule(500));
  const [ended, living] = [await startSession({ env: box.env }), await startSession({ env: box.env })];
  const startWorker = (session) =>
    session.run([...hoarder(150, 'node (vitest 1)'), `--token=${secret}`], { env: { API_TOKEN: secret } });
  const orphans = await Promise.all([ended, ended, ended, ended].map(startWorker));
  const tests = await Promise.all([living, living].map(startWorker));
  // This one keeps its arguments, which a title overwrites.
  await living.run([...hoarder(1), '--', secret], { env: { API_TOKEN: secret } });
  const monitor = box.start(['start']);
  const collector = box.start(['collect']);
  await verdictWhen(box.home, 'GREEN');
  await ended.end();

  const { culprits } = await verdictWhen(box.home, 'YELLOW');
  const pidsOf = ({ processes }) => processes.map(({ pid }) => pid);
  expect(pidsOf(culprits[0]).sort()).toEqual(orphans.toSorted());
  expect(culprits[0]).toMatchObject({ fix: { action: 'kill' }, owner: { pid: ended.pid, ended: true } });
  expect(culprits.flatMap(pidsOf).filter((pid) => tests.includes(pid))).toEqual([]);

  const hook = [installedPath('hooks/mac-pressure-hook'), '--client', 'claude', '--event', 'UserPromptSubmit'];
  const results = [
    await living.exec(hook, { input: JSON.stringify({ session_id: living.sessionId, prompt: 'go' }) }),
    await box.run(),
    await box.run(['--json']),
    await box.run(['record', '--count', '1']),
    await living.exec([BIN, '--kill', `${tests[0]}`]),
    await living.exec([BIN, '--kill', culprits[0].id]),
  ];
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 1, 1, 0, 77, 0]);
  expect(results.at(-1).stdout).toMatch(/outlasted TERM, ended by KILL\nEnded 4 processes/);
  expect([orphans.some(isRunning), tests.every(isRunning)]).toEqual([false, true]);

  await until('charts', () => collector.output().includes('SET used'));
  monitor.kill();
  await monitor.exited;
  const outputs = [...results.map(({ stdout, stderr }) => stdout + stderr), monitor.output(), collector.output()];
  const written = contentsUnder(box.userHome);
  expect(written.join()).toContain(`${orphans[0]}`);
  expect([...outputs, ...written].filter((text) => text.includes(secret))).toEqual([]);
});
