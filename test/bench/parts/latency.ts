// Real memory crosses a bar that both engines and earlyoom are given, and each is timed until it says so.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GiB, KiB, MiB, SECOND_MS } from '../../../src/core/units.ts';
import { TICK_MS } from '../../../src/monitor/snapshot-source.ts';
import { readMachineRoom } from '../../../src/probe/machine-room.ts';
import { field } from '../../../src/process/linux/kernel-files.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { installedPath } from '../../../src/store/installation.ts';
import { readVerdict } from '../../../src/store/light/read-verdict.ts';
import { until } from '../../support/until.ts';
import { fillTable, startSessions } from '../lab/crowd.ts';
import { type Box, isInstalled, type Lab, workerPath } from '../lab/lab.ts';
import { atMost, lacking, median, note, type Row } from '../lab/row.ts';

/** Each begins at another point of the tick, so that one of them is close to the worst. */
const TRIALS = 8;
const BAR_ABOVE_NOW_BYTES = GiB;
const GIVE_UP_MS = 15 * SECOND_MS;
const LIMIT_SECONDS = { builtin: 3, netdata: 5 };

/** Whether it has noticed. */
type Detector = () => boolean;

/** The shipped rules are switched off, so that nothing else on this machine can light it. */
async function startEngine(lab: Lab, box: Box, engine: string, barPercent: number): Promise<Detector> {
  for (const name of readdirSync(installedPath('health.d'))) writeAtomically(join(box.home.rules, name), '');
  const rule = ['alarm: mac_pressure_bench', 'on: mac_pressure.ram', 'component: memory', 'calc: $used', 'every: 1s'];
  const lines = [...rule, 'units: %', `crit: $this > ${barPercent.toFixed(3)}`, 'info: RAM is in use. Fix: use less'];
  writeAtomically(join(box.home.rules, 'bench.conf'), `${lines.join('\n')}\n`);
  await lab.startMonitor(box, engine);
  return () => readVerdict(box.home.verdict).light === 'RED';
}

function startEarlyoom(lab: Lab, floorBytes: number): Detector {
  const args = ['--dryrun', '-r', '0', '-s', '100', '-M', String(Math.round(floorBytes / KiB))];
  let warnedAt = 0;
  lab.start('earlyoom', args, { stdio: ['ignore', 'ignore', 'pipe'] }).stderr?.on('data', (text) => {
    if (String(text).includes('low memory!')) warnedAt = Date.now();
  });
  return () => Date.now() - warnedAt < 200;
}

async function secondsUntil(hasNoticed: Detector, since: number): Promise<number> {
  while (!hasNoticed() && Date.now() - since < GIVE_UP_MS) await sleep(10);
  return (Date.now() - since) / SECOND_MS;
}

/** Seconds, one for each detector. */
async function runTrial(lab: Lab, detectors: Detector[], floorBytes: number, phaseMs: number): Promise<number[]> {
  await until('the light to clear', () => !detectors.some((hasNoticed) => hasNoticed()));
  const args = [floorBytes, 256 * MiB, phaseMs].map(String);
  const hog = lab.start(process.execPath, [workerPath('hog'), ...args], { stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(hog, 'exit');
  const [crossedAt] = await Promise.race([once(hog.stdout, 'data'), exited]);
  if (!Buffer.isBuffer(crossedAt)) throw new Error('other programs moved the memory in use too far');
  const seconds = await Promise.all(detectors.map((hasNoticed) => secondsUntil(hasNoticed, Number(`${crossedAt}`))));
  hog.kill('SIGKILL');
  await exited;
  return seconds;
}

export async function benchLatency(lab: Lab): Promise<Row[]> {
  startSessions(lab, 5);
  await fillTable(lab, 490);
  const { ramBytes, availableBytes } = readMachineRoom();
  if (ramBytes !== field(readFileSync('/proc/meminfo', 'utf8'), 'MemTotal:') * KiB || availableBytes < 4 * GiB) {
    throw new Error('it needs 4 GiB available, and no cgroup limit on memory');
  }
  const floorBytes = availableBytes - BAR_ABOVE_NOW_BYTES;
  const detectors: Record<string, Detector> = {};
  for (const engine of isInstalled('netdata') ? ['builtin', 'netdata'] : ['builtin']) {
    detectors[engine] = await startEngine(lab, lab.box(engine), engine, 100 * (1 - floorBytes / ramBytes));
  }
  if (isInstalled('earlyoom')) detectors.earlyoom = startEarlyoom(lab, floorBytes);

  const trials: number[][] = [];
  for (let n = 0; n < TRIALS; n++) {
    trials.push(await runTrial(lab, Object.values(detectors), floorBytes, (n * TICK_MS) / TRIALS));
  }
  return ['builtin', 'netdata', 'earlyoom'].map((name) => {
    const measure = `from crossing a bar to ${name === 'earlyoom' ? "earlyoom's warning" : `the verdict, ${name}`}`;
    const limit = LIMIT_SECONDS[name];
    if (!detectors[name]) return limit ? lacking(measure, name) : note(measure, 'not installed');
    const seconds = trials.map((trial) => trial[Object.keys(detectors).indexOf(name)]);
    const [worst, detail] = [Math.max(...seconds), `the worst of ${TRIALS}; median ${median(seconds).toFixed(2)} s`];
    return limit ? atMost(measure, worst, limit, ' s', detail) : note(measure, `${worst.toFixed(2)} s (${detail})`);
  });
}
