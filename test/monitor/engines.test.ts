// The two engines together, on a Netdata that we did not start.
import { expect, onTestFinished, test, vi } from 'vitest';
import { startEngine } from '../../src/monitor/engines.ts';
import { readRecord } from '../../src/netdata/record.ts';
import { homeAt } from '../../src/store/home.ts';
import { rulesOf, ruleText, sampleAt } from '../support/netdata.ts';
import { tempFolder } from '../support/sandbox.ts';
import { standInNetdata } from '../support/stand-in-netdata.ts';
import { until } from '../support/until.ts';

const RULE = ruleText('ram', 'calc: $used ; warn: $this > 85 ; crit: $this > 95');

/** The test changes `netdata` to change its answers. */
async function engineBeside(netdata, used) {
  const { socketPath } = await standInNetdata(() => {
    const { status, refusal, alertAge = 0, dataAge = 0 } = netdata;
    const now = Date.now() / 1000;
    const alarms = { 'mac_pressure.ram.ram': { status, last_updated: now - alertAge } };
    return refusal ?? { alarms, last_entry: now - dataAge };
  });
  const home = homeAt(tempFolder());
  const options = { home, choice: 'auto', os: 'linux', rules: rulesOf(RULE), fleet: {}, onChange: () => {} };
  const engine = await startEngine({ ...options, netdata: { socketPath } });
  onTestFinished(() => engine.stop());
  engine.feed(sampleAt(Date.now(), { ram: { used } }));
  const says = () => `${engine.report().alerts[0].status} by ${engine.report().engine}`;
  return { engine, home, socketPath, says, comesToSay: (wanted) => until(says, () => says() === wanted) };
}

const TROUBLES = [
  [{ refusal: 500 }, 'Netdata does not answer'],
  [{ alertAge: 60 }, "Netdata's alerts are frozen"],
  [{ dataAge: 60 }, 'plugin has stalled'],
];

test.for(TROUBLES)('a Netdata with %o takes no light away', async ([trouble, cause]) => {
  const { engine, says } = await engineBeside({ status: 'CLEAR', ...trouble }, 99);
  expect(says()).toBe('CRITICAL by builtin');
  expect(await until('a notice', () => engine.notices()[0])).toContain(cause);
  expect(says()).toBe('CRITICAL by builtin');
});

test.for(TROUBLES)('a Netdata with %o holds no light either', async ([trouble, cause]) => {
  const netdata = { status: 'CRITICAL' };
  const { engine, comesToSay } = await engineBeside(netdata, 50);
  await comesToSay('CRITICAL by netdata');
  Object.assign(netdata, trouble);
  await comesToSay('CLEAR by builtin');
  expect(engine.notices()).toEqual([expect.stringContaining(cause)]);
});

test.for([13_000, -13_000])('an answer from before a jump of %d ms is not at hand', async (jumpMs) => {
  const { says, comesToSay } = await engineBeside({ status: 'CRITICAL' }, 50);
  await comesToSay('CRITICAL by netdata');
  vi.setSystemTime(Date.now() + jumpMs);
  onTestFinished(() => vi.useRealTimers());
  expect(says()).toBe('CLEAR by builtin');
});

test('a Netdata that lacks a rule is a notice, and the rest of its answer counts', async () => {
  const { engine, home, socketPath, says, comesToSay } = await engineBeside({ status: 'WARNING' }, 50);
  await comesToSay('WARNING by netdata');
  expect([readRecord(home).address, engine.notices()]).toEqual([{ socketPath }, []]);
  engine.setRules(rulesOf(RULE, ruleText('new', 'calc: 1')));
  expect(await until('a notice', () => engine.notices()[0])).toMatch(
    /lacks 1 alert, such as new.*mac-pressure install/,
  );
  expect(says()).toBe('WARNING by netdata');
  engine.setFleet({ listen: {} });
  expect(engine.notices()[1]).toContain('stream.conf');
  await engine.stop();
  expect(readRecord(home)).toBeUndefined();
});
