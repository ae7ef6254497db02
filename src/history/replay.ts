import type { Snapshot } from '../core/snapshot.ts';
import { BuiltinEngine } from '../rules/engine/engine.ts';
import type { Rule } from '../rules/parser/rule.ts';
import { Signals } from '../signals/signals.ts';
import { Judge } from '../verdict/judge.ts';
import type { Tick } from './recorder.ts';

/** Judges each snapshot as it comes, as the monitor would, and publishes nothing. */
export async function* replaySnapshots(
  snapshots: AsyncIterable<Snapshot> | Iterable<Snapshot>,
  rules: Rule[],
): AsyncGenerator<Tick> {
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
