// The one rule is always RED here, so any GREEN that a reader sees is false.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { VERDICT_LIFE_MS } from '../../src/core/verdict.ts';
import { TICK_MS } from '../../src/monitor/snapshot-source.ts';
import { signalAll } from '../../src/process/end/signal.ts';
import { lifeOf } from '../../src/process/identity.ts';
import { readVerdict } from '../../src/store/light/read-verdict.ts';
import {
  collectLights,
  descendantsOf,
  ENGINES,
  litBy,
  needsEngine,
  ruleFor,
  startMonitor,
  useOnlyRules,
  verdictWhen,
} from '../support/monitor.ts';
import { sandbox } from '../support/sandbox.ts';
import { endWithTest } from '../support/stand-in-session.ts';
import { until } from '../support/until.ts';

const delaysMs = fc.sample(fc.noBias(fc.nat(TICK_MS)), 20);
const someMoment = () => sleep(delaysMs.pop());
const isGone = ({ instanceId }) => lifeOf(instanceId) === 'gone';

function partsOf(monitor) {
  const netdata = descendantsOf(monitor.pid).find(({ name }) => name === 'netdata');
  const [script, relay] = netdata
    ? descendantsOf(netdata.pid)
        .filter(({ name }) => name !== 'netdata')
        .slice(-2)
    : [];
  return { netdata, "plugin's script": script, "plugin's relay": relay };
}

test.for([
  ["plugin's script", 'SIGKILL'],
  ["plugin's relay", 'SIGKILL'],
  ["plugin's relay", 'SIGSTOP'],
  ['netdata', 'SIGKILL'],
  ['netdata', 'SIGSTOP'],
])('the %s is replaced after %s', async ([part, name], context) => {
  needsEngine(context, 'netdata');
  const box = sandbox();
  const monitor = await startMonitor(box, 'RED', 'netdata');
  const seen = collectLights(box.home);
  await someMoment();
  const victim = partsOf(monitor)[part];
  endWithTest(victim.pid);
  expect(signalAll([victim], name)).toEqual(['sent']);

  await until(`a new ${part}`, () => isGone(victim) && partsOf(monitor)[part]);
  const replacedAt = Date.now();
  await verdictWhen(box.home, ({ light, at }) => light === 'RED' && at > replacedAt);
  expect(seen).not.toContain('GREEN');
});

test.for(ENGINES)(
  'on %s, a frozen monitor expires, a killed one is UNKNOWN, and the next takes over',
  async (engine, context) => {
    needsEngine(context, engine);
    const box = sandbox();
    const monitor = await startMonitor(box, 'RED', engine);
    const seen = collectLights(box.home);
    const afterItsLife = () => readVerdict(box.home.verdict, Date.now() + VERDICT_LIFE_MS + 1);

    await someMoment();
    monitor.kill('SIGSTOP');
    await someMoment();
    expect(afterItsLife()).toMatchObject({ light: 'UNKNOWN', fault: { mend: 'mac-pressure start' } });
    expect(await box.run(['start'])).toMatchObject({ exitCode: 77 });
    const thawedAt = Date.now();
    monitor.kill('SIGCONT');
    const before = await verdictWhen(box.home, (verdict) => litBy('RED', engine)(verdict) && verdict.at > thawedAt);

    await someMoment();
    const family = descendantsOf(monitor.pid);
    for (const { pid } of family) endWithTest(pid);
    monitor.kill('SIGKILL');
    await monitor.exited;
    const lastWord = await verdictWhen(box.home, 'UNKNOWN');
    expect(lastWord).toMatchObject({ fault: { cause: 'the monitor was killed' }, lastLight: 'RED', engine });
    const killedAt = Date.now();
    box.start(['start', '--engine', engine]);
    const after = await verdictWhen(box.home, ({ light, at }) => light === 'RED' && at > killedAt);
    expect(after.change).toBeGreaterThan(Math.max(before.change, lastWord.change));
    await until("the first monitor's children to be gone", () => family.every(isGone));
    expect(seen).not.toContain('GREEN');
  },
);

test.for(ENGINES)('on %s, an alert with a window stays raised through a killed monitor', async (engine, context) => {
  needsEngine(context, engine);
  const box = sandbox();
  useOnlyRules(box.home.rules, ruleFor('RED').replace('calc: $used', 'lookup: min -8s unaligned of used'));
  const first = box.start(['start', '--engine', engine]);
  const { at: raisedAt } = await verdictWhen(box.home, 'RED');
  await verdictWhen(box.home, ({ light, at }) => light === 'RED' && at > raisedAt);
  const seen = collectLights(box.home);
  for (const { pid } of descendantsOf(first.pid)) endWithTest(pid);
  first.kill('SIGKILL');
  await first.exited;
  const killedAt = Date.now();
  box.start(['start', '--engine', engine]);
  await verdictWhen(box.home, ({ light, at }) => light === 'RED' && at > killedAt + 12_000);
  expect(seen).not.toContain('GREEN');
});
