import { once } from '../../src/core/once.ts';
import { GiB } from '../../src/core/units.ts';
import { memoryOf } from '../../src/process/tree.ts';
import { loadRuleSet } from '../../src/rules/parser/load.ts';
import { Signals } from '../../src/signals/signals.ts';
import { Judge } from '../../src/verdict/judge.ts';
import { observe, snapshotAt } from '../support/snapshots.ts';

export const alertOn = (chart, component, fields = {}) => ({
  name: `mac_pressure_${chart}`,
  chart: `mac_pressure.${chart}`,
  status: 'WARNING',
  value: 90,
  units: '%',
  info: 'It is bad. Fix: mend it',
  component,
  isFeeder: false,
  ...fields,
});

export const RAM = alertOn('ram', 'memory');
export const RECOVERING_RAM = { ...RAM, recovery: { secondsLeft: 0 } };

/** Little is available, and the listed processes hold all that is in use. */
const allInSight =
  ({ processes }) =>
  (seconds) => ({
    usedBytes: memoryOf(snapshotAt(seconds, { processes }).processes ?? []),
    availableBytes: 2 * GiB,
  });

const shipped = once(loadRuleSet);
const barOf = (name) => shipped().bars.get(name)?.value;

export function verdictFor(machine, alerts, { seconds = 30, judge = new Judge(), silences } = {}) {
  const observation = observe(new Signals(undefined, barOf), { memory: allInSight(machine), ...machine }, seconds);
  return judge.judge(observation, { engine: 'builtin', alerts }, { source: 'live', silences });
}

export const culpritsFor = (machine, alert = RAM, seconds = 30) =>
  verdictFor(machine, [alert].flat(), { seconds }).culprits;

/** Each culprit as its action and PIDs, such as `kill 10 11`. */
export const blamed = (machine, alert = RAM, seconds = 30) =>
  culpritsFor(machine, alert, seconds).map(({ fix, processes }) =>
    [fix.action, ...processes.map((p) => p.pid)].join(' '),
  );

export const SHOP = [{ pid: 5, client: 'claude', project: 'shop' }];
