// Ticks on this machine, each with a scan of the process table. Prints the mean CPU time.

import { Probe } from '../../../src/probe/probe.ts';
import { SCAN_EVERY_MS } from '../../../src/probe/scan-pace.ts';
import { findHome } from '../../../src/store/home.ts';
import { fastLoop } from '../lab/fast-loop.ts';

const [WARM_UP_TICKS, TICKS] = [20, 30];

const home = findHome();
let now = Date.now();
const probe = new Probe({ home, now: () => now, firstWaitMs: 60_000 });
const loop = await fastLoop(home, {
  kind: 'live',
  os: 'linux',
  read: async () => [await probe.read({ processes: true })],
});

async function runTicks(count: number) {
  const before = process.cpuUsage();
  let processes = 0;
  for (let n = 0; n < count; n++) {
    now += SCAN_EVERY_MS;
    processes += (await loop.tick()).snapshot.processes?.length ?? 0;
  }
  const { user, system } = process.cpuUsage(before);
  return { ms: (user + system) / 1000 / count, processes: Math.round(processes / count) };
}

await runTicks(WARM_UP_TICKS);
console.log(JSON.stringify(await runTicks(TICKS)));
loop.close();
