import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lifeOf } from '../../src/process/identity.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { readVerdict } from '../../src/store/light/read-verdict.ts';
import { runningMonitor } from '../../src/store/lock.ts';
import {
  descendantsOf,
  ENGINES,
  memoryAt,
  needsEngine,
  ruleFor,
  startMonitor,
  useOnlyRules,
  verdictWhen,
  writeTrace,
} from '../support/monitor.ts';
import { sandbox, startProcess } from '../support/sandbox.ts';
import { processAt } from '../support/snapshots.ts';
import { until } from '../support/until.ts';

test.for(ENGINES)(
  'on %s, one monitor runs at a time, and a stop leaves nothing but UNKNOWN',
  async (engine, context) => {
    needsEngine(context, engine);
    const box = sandbox();
    const monitor = await startMonitor(box, 'GREEN', engine);
    expect((await box.run()).stdout).toContain(engine === 'netdata' ? 'by Netdata' : 'by the built-in engine');
    expect(statSync(box.home.root).mode & 0o777).toBe(0o700);
    const stderr = expect.stringContaining(`a monitor is already running (PID ${monitor.pid})`);
    expect(await box.run(['start'])).toMatchObject({ exitCode: 77, stderr });
    expect(readVerdict(box.home.verdict).light).toBe('GREEN');

    const family = descendantsOf(monitor.pid);
    monitor.kill('SIGTERM');
    expect(await monitor.exited).toEqual([0, null]);
    expect(await box.run()).toMatchObject({ exitCode: 3, stdout: expect.stringContaining('the monitor was stopped') });
    expect(readFileSync(box.home.light, 'utf8')).toMatch(/^UNKNOWN /);
    expect(runningMonitor(box.home)).toBeUndefined();
    await until('its children to be gone', () => family.every(({ instanceId }) => lifeOf(instanceId) === 'gone'));
  },
);

test('snooze, keep and off show in the very next check, and can be undone', async () => {
  const box = sandbox();
  await startMonitor(box, 'RED');
  const checkAfter = async (...args) => {
    expect(await box.run(args)).toMatchObject({ exitCode: 0 });
    const { exitCode, stdout } = await box.run();
    return `${exitCode} ${stdout}`;
  };
  expect(await checkAfter('snooze', 'TEST', '--for', '30m')).toMatch(
    /^0 .*Snoozed: mac_pressure_test, for (29|30) min/s,
  );
  expect(await checkAfter('snooze', 'mac_pressure_test', '--undo')).toMatch(/^2 /);

  const wanted = startProcess('sleep', ['600']);
  expect(await checkAfter('keep', `${wanted.pid}`)).toContain(`Kept: sleep (PID ${wanted.pid})`);
  wanted.kill();
  await verdictWhen(box.home, ({ light, silenced }) => light === 'RED' && !silenced);
  expect(await box.run(['keep', `${wanted.pid}`])).toMatchObject({ exitCode: 65 });

  expect(await checkAfter('off')).toMatch(/^3 ● OFF/);
  expect(readFileSync(box.home.light, 'utf8')).toMatch(/^OFF /);
  expect(await checkAfter('on')).toMatch(/^2 /);
});

test.each(['GREEN', 'YELLOW'])('a snooze given on %s hides no RED, until it is given again', async (light) => {
  const box = sandbox();
  await startMonitor(box, light);
  expect((await box.run(['snooze', 'test'])).stdout).toContain('covers YELLOW only');
  expect(await box.run()).toMatchObject({ exitCode: 0 });
  useOnlyRules(box.home.rules, ruleFor('RED'));
  await verdictWhen(box.home, 'RED');
  for (const duration of ['1h', '3h']) {
    expect((await box.run(['snooze', 'test', '--for', duration])).stdout).toContain('covers RED too');
    expect(await box.run()).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('even when RED') });
  }
});

test('rules reload on save; broken ones are named, and the last good ones outlast a restart', async () => {
  const box = sandbox();
  const first = await startMonitor(box, 'GREEN');
  const path = join(box.home.rules, 'test.conf');
  writeAtomically(path, ruleFor('YELLOW'));
  await verdictWhen(box.home, 'YELLOW');

  appendFileSync(path, 'crit: $this >\n');
  box.writeConfig('gaurd: {}\n');
  const before = await verdictWhen(box.home, ({ notices }) => notices?.length === 2);
  expect(before).toMatchObject({
    light: 'YELLOW',
    notices: [expect.stringContaining(`${path}:9`), expect.stringContaining(box.home.config)],
  });
  expect(readFileSync(box.home.monitorLog, 'utf8')).toContain(`${path}:9`);

  first.kill();
  await first.exited;
  box.start(['start', '--engine', 'builtin']);
  const after = await verdictWhen(box.home, 'YELLOW');
  expect(after.notices).toEqual(before.notices);
  expect(after.change).toBeGreaterThan(before.change);
});

test.for(ENGINES)('on %s, a trace plays in real time, is held, and offers no kill', async (engine, context) => {
  needsEngine(context, engine);
  const box = sandbox();
  useOnlyRules(box.home.rules, ruleFor('RED').replace('> 0', '> 90'));
  const trace = writeTrace(box, [
    [0, { memory: memoryAt(40) }],
    [4, { memory: memoryAt(97) }],
  ]);
  const startedAt = Date.now();
  box.start(['start', '--engine', engine, '--trace', trace]);
  const lit = await verdictWhen(box.home, 'RED');
  expect(lit.source).toBe('trace');
  expect(lit.at).toBeGreaterThanOrEqual(startedAt + 4000);
  expect(await box.run(['--kill', '42'])).toMatchObject({ exitCode: 77, stderr: expect.stringContaining('trace') });
  useOnlyRules(box.home.rules, ruleFor('YELLOW').replace('> 0', '> 90'));
  const held = await verdictWhen(box.home, 'YELLOW');
  expect(held.reasons[0].text).toContain('97');
});

test.for(ENGINES)(
  'on %s, the shipped rules are RED beside a steady model with 64 MiB left',
  async (engine, context) => {
    needsEngine(context, engine);
    const box = sandbox();
    const model = processAt(0, { pid: 10, kind: 'model', gib: 15.9, startedAt: 0 });
    const trace = writeTrace(box, [[0, { memory: memoryAt(99.6), processes: [model] }]]);
    box.start(['start', '--engine', engine, '--trace', trace]);
    const { reasons } = await verdictWhen(box.home, (verdict) => verdict.light === 'RED' && verdict.engine === engine);
    expect(reasons).toMatchObject([{ alert: 'mac_pressure_ram' }]);
  },
);

test('a missing or malformed trace is bad input, and leaves no light on', async () => {
  const box = sandbox();
  const play = (path) => box.run(['start', '--engine', 'builtin', '--trace', path]);
  expect(await play('no.jsonl')).toMatchObject({ exitCode: 65, stderr: expect.stringContaining('no.jsonl') });
  const trace = writeTrace(box, [
    [0, { memory: memoryAt(40) }],
    [1, {}],
  ]);
  appendFileSync(trace, '{"v":1,\n');
  expect(await play(trace)).toMatchObject({ exitCode: 65, stderr: expect.stringContaining('line 3') });
  expect(readVerdict(box.home.verdict).light).toBe('UNKNOWN');
});

test('collect charts the machine and the light, and exits when its reader has gone', async () => {
  const box = sandbox();
  box.publish({ light: 'RED', expiresAt: Date.now() + 600_000 });
  const collector = box.start(['collect']);
  await until('a sample', () => /BEGIN mac_pressure\.ram\nSET used = \d+\n/.test(collector.output()));
  expect(collector.output()).toMatch(/^CHART mac_pressure\..*SET light = 20*\n/s);
  collector.stdout.destroy();
  expect(await collector.exited).toEqual([0, null]);
});
