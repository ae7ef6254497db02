import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { findNetdata } from '../../src/engine/netdata/find.ts';
import { askWithOthers } from '../../src/engine/netdata/other-alerts.ts';
import { PrivateNetdata } from '../../src/engine/netdata/private-engine.ts';
import { readRecord } from '../../src/engine/netdata/record.ts';
import { startEngine } from '../../src/engine/start.ts';
import { homeAt } from '../../src/host/home.ts';
import { RAM_RULE, rulesOf, ruleText } from '../support/netdata.ts';
import { tempFolder } from '../support/sandbox.ts';

vi.mock('../../src/engine/netdata/find.ts', () => ({ findNetdata: vi.fn(), GET_NETDATA: 'get it' }));
vi.mock('../../src/engine/netdata/other-alerts.ts', () => ({ askWithOthers: vi.fn() }));
vi.mock('../../src/engine/netdata/private-engine.ts', () => ({ PrivateNetdata: class {} }));

beforeEach(() => vi.useFakeTimers());
afterEach(() => {
  vi.useRealTimers();
  vi.resetAllMocks();
});

const optionsWith = (fields) => ({
  home: homeAt(tempFolder()),
  choice: 'auto',
  os: 'linux',
  rules: rulesOf(RAM_RULE),
  fleet: {},
  onChange: vi.fn(),
  ...fields,
});

test.for([
  ['auto', true],
  ['netdata', true],
  ['builtin', false],
])('where Netdata is installed, %s runs it: %s', async ([choice, isRun]) => {
  findNetdata.mockReturnValue({ binary: 'netdata' });
  expect((await startEngine(optionsWith({ choice }))) instanceof PrivateNetdata).toBe(isRun);
});

test('asks an existing Netdata each second, and notices rules that it lacks', async () => {
  askWithOthers.mockImplementation(async () => {
    const now = Date.now() / 1000;
    return { last_entry: now, alarms: { 'mac_pressure.ram.ram': { status: 'WARNING', value: 90, last_updated: now } } };
  });
  const options = optionsWith({ netdata: '/n.sock' });
  const engine = await startEngine(options);
  await vi.advanceTimersByTimeAsync(2500);
  expect([askWithOthers.mock.calls.length, options.onChange.mock.calls.length]).toEqual([3, 1]);
  expect(engine.report().alerts).toMatchObject([{ status: 'WARNING', value: 90 }]);
  expect([readRecord(options.home).address, engine.notices()]).toEqual([{ socketPath: '/n.sock' }, []]);
  engine.setFleet({ listen: {} });
  engine.setRules(rulesOf(RAM_RULE, ruleText('new', 'calc: 1')));
  await vi.advanceTimersByTimeAsync(12_000);
  expect([engine.notices(), engine.report().fault]).toEqual([
    [expect.stringContaining('stream.conf')],
    { cause: 'Netdata lacks 1 alert, such as new', mend: expect.stringContaining('mac-pressure install') },
  ]);
  await engine.stop();
  expect([readRecord(options.home), vi.getTimerCount()]).toEqual([undefined, 0]);
});
