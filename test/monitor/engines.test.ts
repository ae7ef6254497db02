// The two engines together, on a Netdata that we did not start.
import { expect, onTestFinished, test, vi } from 'vitest';
import { startEngine, worseOf } from '../../src/monitor/engines.ts';
import { alertsIn } from '../../src/netdata/answer.ts';
import { readNetdataRecord } from '../../src/netdata/record.ts';
import { bindRules } from '../../src/rules/parser/rule.ts';
import { homeAt } from '../../src/store/home.ts';
import { raisedAlerts } from '../../src/verdict/reasons.ts';
import { rulesOf, ruleText, sampleAt } from '../support/netdata.ts';
import { tempFolder } from '../support/sandbox.ts';
import { standInNetdata } from '../support/stand-in-netdata.ts';
import { until } from '../support/until.ts';
import { alertOn } from '../verdict/blame.ts';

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
  expect([readNetdataRecord(home).address, engine.notices()]).toEqual([{ socketPath }, []]);
  engine.setRules(rulesOf(RULE, ruleText('new', 'calc: 1')));
  expect(await until('a notice', () => engine.notices()[0])).toMatch(
    /lacks 1 alert, such as new.*mac-pressure install/,
  );
  expect(says()).toBe('WARNING by netdata');
  engine.setFleet({ listen: {} });
  expect(engine.notices()[1]).toContain('stream.conf');
  await engine.stop();
  expect(readNetdataRecord(home)).toBeUndefined();
});

const STATUS = { '?': 'UNINITIALIZED', '-': 'CLEAR', W: 'WARNING', C: 'CRITICAL' };
/** One alert for each letter. */
const answerOf = (letters) => [...letters].map((letter, n) => alertOn(`c${n}`, 'memory', { status: STATUS[letter] }));

test.for([
  ['C-', '', 'C-', 'builtin'],
  ['??', '', '??', 'builtin'],
  ['--', '??', '--', 'builtin'],
  ['?-', '--', '--', 'netdata'],
  ['C-', 'C-', 'C-', 'netdata'],
  ['C-', 'WW', 'CW', 'builtin'],
  ['WW', 'C?', 'CW', 'netdata'],
  ['-', '-C', '-C', 'netdata'],
])('the built-in engine says %s and Netdata "%s": %s, by %s', ([builtin, netdata, both, engine]) => {
  expect(worseOf(answerOf(builtin), answerOf(netdata))).toEqual({ engine, alerts: answerOf(both) });
});

test('the engine that holds an alert says whether it is only waiting to clear', () => {
  const expected = bindRules(rulesOf(`${RULE}\n${ruleText('ram_calm_since', 'calc: 0')}`), 'linux');
  const says = (status, value) => {
    const alarms = {
      'mac_pressure.ram.ram': { status },
      'mac_pressure.ram.ram_calm_since': { status: 'CLEAR', value },
    };
    return alertsIn({ alarms }, expected);
  };
  const isRecovering = (...answers) => Boolean(raisedAlerts(worseOf(...answers).alerts, [])[0].reason.recovering);
  expect(isRecovering(says('CLEAR', 5), says('WARNING', 0))).toBe(false);
  expect(isRecovering(says('CLEAR', 0), says('WARNING', 5))).toBe(true);
  expect(isRecovering(says('WARNING', 0), says('WARNING', 5))).toBe(false);
});

test('a raised alert is handed on to the next monitor, and a trace neither takes nor leaves one', async () => {
  const rules = rulesOf(ruleText('held', 'calc: $used ; warn: ($this > 85) OR ($status == $WARNING)'));
  const statusAfter = async (home, isLive, used) => {
    const engine = await startEngine({ home, choice: 'builtin', os: 'linux', rules, fleet: {}, isLive });
    engine.feed(sampleAt(Date.now(), { ram: { used } }));
    return engine.report().alerts[0].status;
  };
  const [live, played] = [homeAt(tempFolder()), homeAt(tempFolder())];
  await statusAfter(live, true, 90);
  await statusAfter(played, false, 90);
  expect(await statusAfter(live, false, 50)).toBe('CLEAR');
  expect(await statusAfter(played, true, 50)).toBe('CLEAR');
  expect(await statusAfter(live, true, 50)).toBe('WARNING');
});

test('without Netdata, auto is the built-in engine, and asking for Netdata is an error', async () => {
  vi.stubEnv('MAC_PRESSURE_NETDATA', '/nonexistent');
  onTestFinished(() => vi.unstubAllEnvs());
  const options = { home: homeAt(tempFolder()), choice: 'auto', os: 'linux', rules: rulesOf(''), fleet: {} };
  const engine = await startEngine(options);
  engine.setRules(rulesOf(RULE));
  engine.feed(sampleAt(0, { ram: { used: 90 } }));
  expect([engine.report().engine, engine.report().alerts[0].status, engine.notices()]).toEqual([
    'builtin',
    'WARNING',
    [],
  ]);
  engine.setFleet({ parent: {} });
  expect(engine.notices()).toEqual([expect.stringContaining('streaming needs Netdata')]);
  await expect(startEngine({ ...options, choice: 'netdata' })).rejects.toThrow('Netdata was not found');
});
