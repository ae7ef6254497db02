// A week of snapshots through all that the monitor does with one. Prints its memory at the end of each day.
import { findHome } from '../../../src/host/home.ts';
import { fastLoop } from '../lab/fast-loop.ts';
import { SNAPSHOTS_PER_DAY, snapshotAt } from '../lab/working-day.ts';

let step = 0;
const loop = await fastLoop(findHome(), { kind: 'trace', os: 'linux', read: async () => [snapshotAt(step++)] });
const days = [];
while (days.length < 7) {
  let litTicks = 0;
  for (let n = 0; n < SNAPSHOTS_PER_DAY; n++) if ((await loop.tick()).verdict.culprits.length > 0) litTicks += 1;
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  days.push({ liveBytes: heapUsed + external, residentBytes: rss, litTicks });
}
loop.close();
console.log(JSON.stringify(days));
