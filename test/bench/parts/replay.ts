// Long stretches of time, played as fast as they go.
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { formatBytes, SECOND_MS } from '../../../src/model/units.ts';
import { BIN, type Lab, workerPath } from '../lab/lab.ts';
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
  // In memory: a disk would take minutes over a week's small files.
  const root = mkdtempSync('/dev/shm/mp-bench-');
  try {
    const days = lab.runWorker('week', [], { env: { ...process.env, MAC_PRESSURE_HOME: root } });
    if (days.some(({ litTicks }) => litTicks === 0)) throw new Error('a replayed day named no culprit');
    const [first, last] = [days[0], days.at(-1)];
    const growth = (key: string): string => `${formatBytes(first[key])} to ${formatBytes(last[key])}`;
    return [
      atMost(
        'live heap after a week, over after a day',
        last.liveBytes / first.liveBytes,
        FLAT,
        'x',
        growth('liveBytes'),
      ),
      atMost('resident memory, the same', last.residentBytes / first.residentBytes, FLAT, 'x', growth('residentBytes')),
    ];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
