import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { lifeOf } from '../../src/process/identity.ts';
import { tryReadText } from '../../src/store/files.ts';
import { descendantsOf, ruleFor, startMonitor, useOnlyRules, verdictWhen } from '../support/monitor.ts';
import { sandbox } from '../support/sandbox.ts';
import { standInNotifier } from '../support/stand-in-notifier.ts';
import { until } from '../support/until.ts';

const RED = 'mac-pressure: RED (memory)';
const RECOVERED = 'mac-pressure: GREEN again';
const DIED = 'mac-pressure: UNKNOWN (the monitor died or is stuck)';

function withNotifier(settle = '2s') {
  const box = sandbox();
  const notifier = standInNotifier();
  box.writeConfig(`notify: { command: ['${notifier.path}'], settle: ${settle} }`);
  const told = (count) =>
    until(
      () => `message ${count} after ${notifier.titles()}`,
      () => notifier.calls()[count - 1],
    );
  // The top culprit for memory changes with whatever else runs here, and a new one is news. For the disk it stays.
  const turn = (light) => {
    useOnlyRules(box.home.rules, ruleFor(light).replace('component: memory', 'component: disk'));
    return verdictWhen(box.home, light);
  };
  return { box, notifier, told, turn };
}

const sentinelOf = (monitor) =>
  until('the sentinel', () => descendantsOf(monitor.pid).find(({ name }) => /^(ba|da)?sh$/.test(name)));

async function stop(monitor, signal) {
  monitor.kill(signal);
  await monitor.exited;
}

test('a RED that flaps and outlasts a restart is one message, and its recovery is another', async () => {
  const { box, notifier, told, turn } = withNotifier('1h');
  const start = () => box.start(['start', '--engine', 'builtin']);
  const [, first] = await Promise.all([turn('RED'), start()]);
  expect((await told(1))[1]).toMatch(/\nFix: .+/);
  await turn('GREEN');
  await turn('RED');
  const sentinel = await sentinelOf(first);
  await stop(first, 'SIGTERM');
  await until('the sentinel to go', () => lifeOf(sentinel.instanceId) === 'gone');

  box.writeConfig(`notify: { command: ['${notifier.path}'], settle: 2s }`);
  start();
  await verdictWhen(box.home, 'RED');
  await turn('GREEN');
  await told(2);
  expect(notifier.titles()).toEqual(['mac-pressure: RED (disk)', RECOVERED]);
});

test('a killed monitor is reported once, also in a crash loop, and again after it has recovered', async () => {
  const { box, notifier, told } = withNotifier('1h');
  const first = await startMonitor(box, 'GREEN');
  const sentinel = await sentinelOf(first);
  await stop(first, 'SIGKILL');
  expect((await told(1))[1]).toContain('mac-pressure doctor');
  await until('the sentinel to go', () => lifeOf(sentinel.instanceId) === 'gone');

  const second = box.start(['start', '--engine', 'builtin']);
  await until('the death to be noted', () => tryReadText(join(box.home.state, 'notified-live.json')));
  await stop(second, 'SIGKILL');

  box.writeConfig(`notify: { command: ['${notifier.path}'], settle: 2s }`);
  const third = box.start(['start', '--engine', 'builtin']);
  await told(2);
  await sentinelOf(third);
  await stop(third, 'SIGKILL');
  await told(3);
  expect(notifier.titles()).toEqual([DIED, RECOVERED, DIED]);
});

test("with no setting, the desktop's own notifier is called", async () => {
  const desktop = standInNotifier(process.platform === 'darwin' ? 'osascript' : 'notify-send');
  await startMonitor(sandbox({ PATH: `${desktop.folder}${delimiter}${process.env.PATH}` }), 'RED');
  const call = await until('the message', () => desktop.calls()[0]);
  expect(call.slice(-3, -1)).toEqual(['--', RED]);
});

test('a notifier that hangs holds up neither the light nor a stop', async () => {
  const { box, turn } = withNotifier();
  box.writeConfig('notify: { command: [sh, -c, "exec sleep 600"] }');
  const monitor = await startMonitor(box, 'RED');
  const hung = await until('the notifier', () => descendantsOf(monitor.pid).find(({ name }) => name === 'sleep'));
  await turn('GREEN');
  await stop(monitor, 'SIGTERM');
  expect(monitor.exitCode).toBe(0);
  await until('the notifier to go', () => lifeOf(hung.instanceId) === 'gone');
});

test('switching notifications off takes effect at once, for a death too', async () => {
  const { box, notifier, turn } = withNotifier();
  const monitor = await startMonitor(box, 'GREEN');
  const sentinel = await sentinelOf(monitor);
  box.writeConfig(`notify: { command: ['${notifier.path}'], enabled: false }`);
  await until('the sentinel to go', () => lifeOf(sentinel.instanceId) === 'gone');
  await turn('RED');
  await turn('GREEN');
  await stop(monitor, 'SIGKILL');
  expect(notifier.calls()).toEqual([]);
});
