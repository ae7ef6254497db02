// Rules for tests of the engines, and a real Netdata that is fed from the test.
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startEngine } from '../../src/monitor/engines.ts';
import { homeAt } from '../../src/store/home.ts';
import { needsProgram } from './needs.ts';
import { parseRules } from './rules.ts';
import { tempFolder } from './sandbox.ts';
import { until } from './until.ts';

/** `lines` are split at ` ; `. */
export function ruleText(name, lines, on = 'ram', kind = 'alarm') {
  const every = lines.includes('every:') ? [] : ['every: 1s'];
  return [`${kind}: ${name}`, `on: mac_pressure.${on}`, ...lines.split(' ; '), ...every, ''].join('\n');
}

export const rulesOf = (...texts) => parseRules({ 'test.conf': texts.join('') });

export const RAM_RULE = ruleText('ram', 'calc: $used ; warn: $this > 85');

/** Takes the charts by their short names, and copies them, since a sample never changes once it is fed. */
export const sampleAt = (at, charts) => ({
  at,
  charts: Object.fromEntries(Object.entries(charts).map(([name, values]) => [`mac_pressure.${name}`, { ...values }])),
});

/** Feeds `charts` each second. The test may change them. */
export async function runNetdata(context, options = {}) {
  needsProgram(context, 'netdata');
  const { home = homeAt(join(tempFolder(), 'home')), charts = { ram: { used: 50 } } } = options;
  const defaults = { choice: 'netdata', os: 'linux', rules: rulesOf(RAM_RULE), fleet: {}, onChange: () => {} };
  const engine = await startEngine({ ...defaults, ...options, home });
  const timer = setInterval(() => engine.feed(sampleAt(Date.now(), charts)), 1000);
  const stop = () => {
    clearInterval(timer);
    return engine.stop();
  };
  onTestFinished(stop);
  const waitFor = (what, look) =>
    until(() => `${what}; the report is ${JSON.stringify(engine.report()).slice(0, 1500)}`, look, 90_000);
  return {
    home,
    engine,
    charts,
    stop,
    waitFor,
    /** Waits until Netdata itself has said so. */
    reaches: (name, status) =>
      waitFor(`${name} ${status}`, () => {
        const { engine: judge, alerts } = engine.report();
        return judge === 'netdata' && alerts.some((alert) => alert.name === name && alert.status === status);
      }),
  };
}
