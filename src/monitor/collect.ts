import { setTimeout as sleep } from 'node:timers/promises';
import { barDefinitions, ChartWriter, chartDefinitions } from '../netdata/plugin/protocol.ts';
import { Probe } from '../probe/probe.ts';
import { loadRuleSet, ruleSetInForce } from '../rules/parser/load.ts';
import type { Observation } from '../signals/observation.ts';
import { Signals } from '../signals/signals.ts';
import type { Home } from '../store/home.ts';
import { readVerdict } from '../store/light/read-verdict.ts';
import { readSilences } from '../store/light/silences.ts';
import { observeKeeping, withLight } from './pipeline.ts';
import { TICK_MS, thisOs } from './snapshot-source.ts';

/** Charts this machine for a Netdata that we did not start. Returns when `write` resolves to `false`. */
export async function collect(home: Home, write: (text: string) => Promise<boolean>): Promise<void> {
  const probe = new Probe({ home, readOnly: true });
  const { bars } = ruleSetInForce(home);
  const signals = new Signals(undefined, (name) => bars.get(name)?.value);
  const writer = new ChartWriter(thisOs());
  let observation: Observation | undefined;
  try {
    // Only rules that were copied there by hand read these, and the monitor takes those for the shipped ones.
    if (!(await write(chartDefinitions(thisOs()) + barDefinitions(loadRuleSet().bars.values())))) return;
    while (true) {
      const startedMs = performance.now();
      const { light, reasons } = readVerdict(home.verdict);
      const snapshot = await probe.read({ detail: reasons.length > 0 });
      observation = observeKeeping(signals, snapshot, readSilences(home), observation);
      if (!(await write(writer.lines(withLight(observation.sample, light))))) return;
      await sleep(Math.max(0, startedMs + TICK_MS - performance.now()));
    }
  } finally {
    probe.close();
  }
}
