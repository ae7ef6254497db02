// The monitor's own parts in a loop that never sleeps.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { startEngine } from '../../../src/monitor/engines.ts';
import { HomeWatcher } from '../../../src/monitor/home-watcher.ts';
import { Pipeline } from '../../../src/monitor/pipeline.ts';
import { Publisher } from '../../../src/monitor/publisher.ts';
import { createRecorders } from '../../../src/monitor/recorders.ts';
import type { SnapshotSource } from '../../../src/monitor/snapshot-source.ts';
import { ruleSetInForce } from '../../../src/rules/parser/load.ts';
import { defaultConfig } from '../../../src/store/config/load.ts';
import type { Home } from '../../../src/store/home.ts';

/** `tick` judges, publishes and records the source's next snapshot. */
export async function fastLoop(home: Home, source: SnapshotSource) {
  const config = defaultConfig();
  config.notify.command = ['true'];
  const { fleet } = config;
  const { rules } = ruleSetInForce(home);
  const engine = await startEngine({ home, choice: 'builtin', os: source.os, rules, fleet, onChange() {} });
  const pipeline = new Pipeline(source, engine);
  const publisher = new Publisher(home, () => {});
  const recorders = createRecorders(
    home,
    source.kind,
    () => config,
    () => {},
  );
  const watcher = new HomeWatcher(home, () => {});
  return {
    async tick() {
      const { snapshots, ...judged } = await pipeline.turn(true, { snoozed: [], kept: [] });
      const tick = { ...judged, snapshot: snapshots[0], verdict: publisher.publish(judged.verdict) };
      recorders.onTick(tick);
      await nextTurn();
      return tick;
    },
    close() {
      watcher.close();
      recorders.close();
    },
  };
}
