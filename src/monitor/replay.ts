import type { Snapshot } from '../core/snapshot.ts';
import type { Tick } from '../history/recorder.ts';
import { BuiltinEngine } from '../rules/engine/engine.ts';
import type { Rule } from '../rules/parser/rule.ts';
import { Pipeline } from './pipeline.ts';

/** Puts each snapshot through the monitor's pipeline as it comes, and publishes nothing. */
export async function* replaySnapshots(
  snapshots: AsyncIterable<Snapshot> | Iterable<Snapshot>,
  rules: Rule[],
): AsyncGenerator<Tick> {
  let pipeline: Pipeline | undefined;
  let snapshot: Snapshot;
  for await (snapshot of snapshots) {
    pipeline ??= new Pipeline(
      { kind: 'trace', read: async () => [snapshot] },
      new BuiltinEngine(rules, snapshot.host.os),
    );
    const { observation, report, verdict } = await pipeline.turn(true, { snoozed: [], kept: [] });
    yield { snapshot, observation, report, verdict };
  }
}
