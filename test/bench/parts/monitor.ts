// What runs all day, side by side with its peers over the same minutes and the same 500 processes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sumOf } from '../../../src/core/lists.ts';
import { formatBytes, MINUTE_MS, SECOND_MS } from '../../../src/core/units.ts';
import { isPidFree } from '../../../src/process/identity.ts';
import { readVerdict } from '../../../src/store/light/read-verdict.ts';
import { until } from '../../support/until.ts';
import { fillTable, startChurn, startSessions } from '../lab/crowd.ts';
import { BIN, type Box, IDLE_NODE, isInstalled, type Lab } from '../lab/lab.ts';
import { atMost, lacking, note, type Row } from '../lab/row.ts';
import { cpuMsOf, residentBytesOf, treeOf } from '../lab/usage.ts';

const WARM_UP_MS = MINUTE_MS;
/** Whole rounds of `top`, and of all that the monitor does once a minute. */
const WINDOW_MS = 3 * MINUTE_MS;
const MEMORY_SAMPLES = 12;
const SESSIONS = 5;

type Subjects = Record<string, number[]>;

interface Cost {
  /** Of a core. */
  percent: number;
  /** The highest sample. */
  bytes: number;
}

const pidsBelow = (pid: number): number[] => treeOf([pid]).map((row) => row.pid);

function protectedBox(lab: Lab, name: string): Box {
  const box = lab.box(name);
  writeFileSync(box.home.protectOn, '');
  return box;
}

/** A watcher makes the monitor write more, so it has a monitor of its own. */
async function startWatch(lab: Lab): Promise<Subjects> {
  const box = protectedBox(lab, 'watched');
  const monitor = await lab.startMonitor(box, 'builtin');
  const socket = join(lab.folder, 'tmux');
  const tmux = ['-u', '-f', '/dev/null', '-S', socket];
  const server = lab.start('tmux', [...tmux, '-D'], box).pid as number;
  await sleep(SECOND_MS);
  lab.start('tmux', [...tmux, 'new-session', '-d', '-x', '120', '-y', '40', BIN, 'watch'], box);
  const watch = await until('watch to start', () => treeOf([server]).find(({ name }) => name === 'node'));
  return { watch: [watch.pid], watchedMonitor: pidsBelow(monitor) };
}

async function startNetdata(lab: Lab, box): Promise<Subjects> {
  const monitor = await lab.startMonitor(box, 'netdata');
  const netdata = treeOf([monitor]).find(({ name }) => name === 'netdata');
  if (!netdata) throw new Error('the monitor runs no Netdata');
  const added = pidsBelow(netdata.pid);
  return { netdata: added, netdataMonitor: pidsBelow(monitor).filter((pid) => !added.includes(pid)) };
}

function startPeers(lab: Lab): Subjects {
  const peers = {
    node: IDLE_NODE,
    top: ['top', '-b', '-d', '10', '-n', '60'],
    earlyoom: ['earlyoom', '--dryrun'],
  };
  const present = Object.entries(peers).filter(([name]) => isInstalled(name));
  return Object.fromEntries(present.map(([name, [file, ...args]]) => [name, [lab.start(file, args).pid as number]]));
}

async function measure(subjects: Subjects): Promise<Record<string, Cost>> {
  const costs = Object.entries(subjects).map(([name, started]) => {
    // A helper that a subject ran as it started is gone by now. The subject itself must not be.
    const pids = started.filter((pid, index) => index === 0 || !isPidFree(pid));
    return { name, pids, fromMs: sumOf(pids, cpuMsOf), bytes: 0 };
  });
  for (let n = 0; n < MEMORY_SAMPLES; n++) {
    await sleep(WINDOW_MS / MEMORY_SAMPLES);
    for (const cost of costs)
      cost.bytes = Math.max(
        cost.bytes,
        sumOf(cost.pids, (pid) => residentBytesOf(pid)),
      );
  }
  const percentOf = ({ pids, fromMs }) => (100 * (sumOf(pids, cpuMsOf) - fromMs)) / WINDOW_MS;
  return Object.fromEntries(costs.map((cost) => [cost.name, { percent: percentOf(cost), bytes: cost.bytes }]));
}

const describe = ({ percent, bytes }: Cost): string => `${percent.toFixed(3)}% of a core, ${formatBytes(bytes)}`;

function rowsOf(costs: Record<string, Cost>, count: number): Row[] {
  const { monitor, top, node, netdata, netdataMonitor, watch, watchedMonitor, earlyoom } = costs;
  const overTop = (measure: string, { percent }: Cost, limit: number): Row =>
    top
      ? atMost(measure, percent / top.percent, limit, 'x', `${percent.toFixed(3)}% of a core`)
      : lacking(measure, 'top');
  const overNode = (measure: string, { bytes }: Cost, limit: number): Row =>
    atMost(measure, bytes / node.bytes, limit, 'x', formatBytes(bytes));
  const onNetdata = () => [
    overTop("Netdata's and the plugin's CPU, over top", netdata, 0.5),
    overNode("Netdata's and the plugin's memory, over an idle Node", netdata, 0.6),
    overTop("the monitor's own CPU on Netdata, over top", netdataMonitor, 2),
    overNode("the monitor's own memory on Netdata, over an idle Node", netdataMonitor, 1.8),
  ];
  const watchPercent = watch && watch.percent + Math.max(0, watchedMonitor.percent - monitor.percent);
  return [
    atMost(`the monitor's CPU with ${count} processes, of a core`, monitor.percent, 1, '%'),
    overTop("the monitor's CPU with protect on, over top -b -d 10", monitor, 1),
    overNode("the monitor's memory, over an idle Node", monitor, 1.8),
    ...(netdata ? onNetdata() : [lacking('Netdata and the plugin', 'netdata')]),
    watch ? atMost('watch and what it adds to the monitor, of a core', watchPercent, 2, '%') : lacking('watch', 'tmux'),
    note('top -b -d 10', top ? describe(top) : 'not installed'),
    note('earlyoom --dryrun', earlyoom ? describe(earlyoom) : 'not installed'),
    note('an idle Node', formatBytes(node.bytes)),
  ];
}

export async function benchMonitor(lab: Lab): Promise<Row[]> {
  const [builtin, onNetdata] = [protectedBox(lab, 'builtin'), protectedBox(lab, 'netdata')];
  startSessions(lab, SESSIONS);
  startChurn(lab);
  const subjects = {
    ...startPeers(lab),
    ...(isInstalled('tmux') && (await startWatch(lab))),
    ...(isInstalled('netdata') && (await startNetdata(lab, onNetdata))),
  };
  const monitor = await lab.startMonitor(builtin, 'builtin');
  const count = await fillTable(lab, 500);
  await sleep(WARM_UP_MS);
  const costs = await measure({ ...subjects, monitor: pidsBelow(monitor) });
  const lights = [builtin, ...(costs.netdata ? [onNetdata] : [])].map(({ home }) => readVerdict(home.verdict).light);
  if (lights.includes('UNKNOWN')) throw new Error('a monitor stopped working');
  if (!readVerdict(builtin.home.verdict).protect) throw new Error('protect was not on');
  return [...rowsOf(costs, count), note('the light at the end', lights.join(', '))];
}
