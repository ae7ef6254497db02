// A week of snapshots through all that the monitor does with one. Prints its memory at the end of each day.

import { sumOf } from '../../../src/core/lists.ts';
import { findHome } from '../../../src/store/home.ts';
import { fastLoop } from '../lab/fast-loop.ts';
import { residentBytesOf, treeOf } from '../lab/usage.ts';
import { SNAPSHOTS_PER_DAY, snapshotAt } from '../lab/working-day.ts';

let step = 0;
const loop = await fastLoop(findHome(), { kind: 'trace', os: 'linux', read: async () => [snapshotAt(step++)] });
const days = [];
while (days.length < 7) {
  let litTicks = 0;
  for (let n = 0; n < SNAPSHOTS_PER_DAY; n++) if ((await loop.tick()).verdict.culprits.length > 0) litTicks += 1;
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  days.push({ liveBytes: heapUsed + external, peakBytes: residentBytesOf(process.pid, 'VmHWM:'), litTicks });
}
const [, ...children] = treeOf([process.pid]);
console.log(JSON.stringify({ days, childBytes: sumOf(children, ({ pid }) => residentBytesOf(pid)) }));
loop.close();
