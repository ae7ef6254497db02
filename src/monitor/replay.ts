import { BuiltinEngine } from '../engine/builtin/engine.ts';
import { loadRules } from '../engine/rules/load.ts';
import type { EngineReport } from '../model/alert.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { Verdict } from '../model/verdict.ts';
import type { Observation } from '../signals/observation.ts';
import { Signals } from '../signals/signals.ts';
import { Judge } from '../verdict/judge.ts';

export interface Replayed {
  snapshot: Snapshot;
  observation: Observation;
  report: EngineReport;
  verdict: Verdict;
}

/** Judges each snapshot as it comes, as the monitor would, and publishes nothing. */
export async function* replaySnapshots(
  snapshots: AsyncIterable<Snapshot> | Iterable<Snapshot>,
  ruleFolders: string[],
): AsyncGenerator<Replayed> {
  const rules = loadRules(ruleFolders);
  const signals = new Signals();
  const judge = new Judge();
  let engine: BuiltinEngine | undefined;
  for await (const snapshot of snapshots) {
    const observation = signals.observe(snapshot);
    engine ??= new BuiltinEngine(rules, snapshot.host.os);
    engine.feed(observation.sample);
    const report = engine.report();
    yield { snapshot, observation, report, verdict: judge.judge(observation, report, { source: 'trace' }) };
  }
}
