import { BuiltinEngine } from '../../src/rules/engine/engine.ts';
import { CHARTS } from '../../src/signals/charts.ts';

const CALM = {
  'memory.total': 10_000,
  'memory.available': 5000,
  'kernel_pressure.level': 1,
  'disk.free': 200,
  'disk.total': 400,
  'docker_restarts.quiet': 3600,
  'monitor.watched': 100_000,
};

/** A calm machine, but for `values`, which are keyed `chart.dimension`. */
export function chartsWith(values) {
  const all = { ...CALM, ...values };
  const valueAt = (id, dimension) => all[`${id.replace('mac_pressure.', '')}.${dimension}`] ?? 0;
  return Object.fromEntries(
    CHARTS.map(({ id, dimensions }) => [id, Object.fromEntries(dimensions.map((name) => [name, valueAt(id, name)]))]),
  );
}

/** The stories are played again for each changed bar. */
const chartsOfStep = new WeakMap();

/** The alert's status after each step, which follow 11 calm minutes that fill every window. */
export function playStory(rules, name, steps) {
  const alert = `mac_pressure_${name}`;
  const linux = new BuiltinEngine(rules, 'linux');
  const engine = linux.report().alerts.some((known) => known.name === alert)
    ? linux
    : new BuiltinEngine(rules, 'darwin');
  let at = 1_767_225_600_000;
  const hold = ([values, seconds]) => {
    const charts = chartsOfStep.get(values) ?? chartsWith(values);
    chartsOfStep.set(values, charts);
    const stepSeconds = seconds > 200 ? 10 : 2;
    for (let held = 0; held < seconds; held += stepSeconds) {
      at += stepSeconds * 1000;
      engine.feed({ at, charts });
    }
    return engine.report().alerts.find((known) => known.name === alert).status;
  };
  hold([CALM, 660]);
  return steps.map(hold);
}
