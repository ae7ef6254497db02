// hog FLOOR_BYTES MARGIN_BYTES PHASE_MS: takes memory until the machine has less than the floor available, at that
// point of a tick, and prints when. It goes on to the margin, so that the bar stays crossed.
import { readFileSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { GiB, KiB, MiB, SECOND_MS } from '../../../src/core/units.ts';
import { TICK_MS } from '../../../src/monitor/snapshot-source.ts';
import { field } from '../../../src/process/linux/kernel-files.ts';

const STEP_BYTES = 8 * MiB;
const MAX_BYTES = 3 * GiB;

const [floorBytes, marginBytes, phaseMs] = process.argv.slice(2).map(Number);
const held: Buffer[] = [];
const availableBytes = (): number => field(readFileSync('/proc/meminfo', 'utf8'), 'MemAvailable:') * KiB;

function fillTo(bytes: number): void {
  if (availableBytes() < floorBytes && bytes >= floorBytes) process.exit(1);
  while (availableBytes() >= bytes) {
    if (held.push(Buffer.alloc(STEP_BYTES, 1)) * STEP_BYTES > MAX_BYTES) process.exit(1);
  }
}

fillTo(floorBytes + marginBytes);
await sleep((TICK_MS + phaseMs - (Date.now() % TICK_MS)) % TICK_MS);
fillTo(floorBytes);
writeSync(1, String(Date.now()));
fillTo(floorBytes - marginBytes);
setTimeout(() => held.splice(0), 20 * SECOND_MS);
