// Long stretches of time, played as fast as they go.
import { once } from 'node:events';
import { appendFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatBytes, SECOND_MS } from '../../../src/core/units.ts';
import { BIN, IDLE_NODE, type Lab, workerPath } from '../lab/lab.ts';
import { atMost, type Row } from '../lab/row.ts';
import { residentBytesOf } from '../lab/usage.ts';
import { SNAPSHOTS_PER_DAY, snapshotAt } from '../lab/working-day.ts';

/** What "flat" allows for the noise of a garbage collector. */
const FLAT = 1.1;

async function runToEnd(lab: Lab, file: string, args: string[]) {
  const startedAt = performance.now();
  const child = lab.start(file, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  let output = '';
  child.stdout?.on('data', (text) => {
    output += text;
  });
  const peaks: number[] = [];
  const sampler = setInterval(() => peaks.push(residentBytesOf(child.pid as number, 'VmHWM:')), 50);
  const [code] = await once(child, 'close');
  clearInterval(sampler);
  if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}`);
  return { seconds: (performance.now() - startedAt) / SECOND_MS, peaks, output };
}

export async function benchReplay(lab: Lab): Promise<Row[]> {
  const trace = join(lab.folder, 'day.jsonl');
  for (let step = 0; step < SNAPSHOTS_PER_DAY; step++) appendFileSync(trace, `${JSON.stringify(snapshotAt(step))}\n`);
  const parse = await runToEnd(lab, process.execPath, [workerPath('parse'), trace]);
  const { seconds, peaks, output } = await runToEnd(lab, BIN, ['replay', trace]);
  if (!output.includes('YELLOW')) throw new Error('the replayed day never lit');
  const [half, whole] = [peaks[peaks.length >> 1], Math.max(...peaks)];
  const detail = `${seconds.toFixed(1)} of ${parse.seconds.toFixed(1)} s, for ${formatBytes(statSync(trace).size)}`;
  return [
    atMost('replay of a day, over parsing its JSON', seconds / parse.seconds, 4, 'x', detail),
    atMost('its peak memory, over the peak halfway', whole / half, FLAT, 'x', formatBytes(whole)),
  ];
}

export async function benchWeek(lab: Lab): Promise<Row[]> {
  const idleNode = lab.start(IDLE_NODE[0], IDLE_NODE.slice(1)).pid as number;
  // In memory: a disk would take minutes over a week's small files.
  const root = join(tmpdir(), 'in-memory', 'week');
  const { days, childBytes } = lab.runWorker('week', { ...process.env, MAC_PRESSURE_HOME: root });
  if (days.some(({ litTicks }) => litTicks === 0)) throw new Error('a replayed day named no culprit');
  const [first, last] = [days[0], days.at(-1)];
  const growth = (what: string, key: string): Row => {
    const detail = `${formatBytes(first[key])} to ${formatBytes(last[key])}`;
    return atMost(`${what} after a week, over after a day`, last[key] / first[key], FLAT, 'x', detail);
  };
  const peakBytes = last.peakBytes + childBytes;
  const ratio = peakBytes / residentBytesOf(idleNode);
  return [
    atMost('peak memory in a replayed week, over an idle Node', ratio, 1.8, 'x', formatBytes(peakBytes)),
    growth('peak memory', 'peakBytes'),
    growth('live heap', 'liveBytes'),
  ];
}
