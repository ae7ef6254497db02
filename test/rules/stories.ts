// For each shipped alert: chart values, how long they hold, and the status that they must leave. Every bar and every
// time is approached from both sides, so that no threshold can move far without a story failing.

import { VOLUME_STORIES } from './volume-stories.ts';

const [OK, WARN, CRIT] = ['CLEAR', 'WARNING', 'CRITICAL'];

const MAC = { 'compressor.pageable': 8000 };
const TIGHT = { 'ram.used': 81 };
const stall = (share, used = 81) => ({ 'stall.memory': share, 'ram.used': used });
const hog = (chart, cpu) => ({ [`${chart}.cpu`]: cpu });
const swap = (into, out = 0) => ({ 'swap_io.in': into, 'swap_io.out': out, ...TIGHT });
const disk = (free, total) => ({ 'disk.free': free, 'disk.total': total });
const kernel = (gib, totalGib, unaccounted = 0.6) => ({
  'kernel_memory.pinned': gib * 1024,
  'kernel_memory.unaccounted': gib * 1024 * unaccounted,
  'memory.total': totalGib * 1024,
});

/** One dimension, raised above `raise` and cleared below `clear`. */
function bars(dimension, seconds, low, high, raise, clear, base = {}) {
  const at = (value, status) => [{ ...base, [dimension]: value }, seconds, status];
  return [at(raise * 0.98, low), at(raise * 1.02, high), at(clear * 1.02, high), at(clear * 0.98, low)];
}

/** A forecast over one span, raised with under `raise` seconds left of 5,000 MiB and cleared with over `clear`. */
const forecast = (chart, span, low, high, raise, clear = raise) =>
  bars(`${chart}.${span}`, 10, low, high, 5000 / raise, 5000 / clear, { 'disk.free': 5000 / 1024 });

/** After a sleep, values from before it must not add up to a window. */
const afterGap = (values, seconds, status = WARN) => [
  [{ ...values, 'monitor.watched': seconds * 0.9 }, seconds + 30, OK],
  [{ ...values, 'monitor.watched': seconds }, 10, status],
];

/** An alert that is raised stays so when the watch starts again. */
const acrossGap = (values, seconds, status = WARN) => [
  ...afterGap(values, seconds, status),
  [{ ...values, 'monitor.watched': 0 }, 20, status],
];

/** Held for as long as the pressure lasted, from 1 to 15 minutes. It takes `lag` seconds to be raised. */
function held(high, near, low, lag) {
  const peak = (seconds, hold) => [
    [high, lag + seconds, WARN],
    [low, hold - (hold > 200 ? 20 : 6), WARN],
    [low, hold > 200 ? 50 : 14, OK],
  ];
  const again = (after, hold) => [...peak(2, 60), [low, after - lag, OK], ...peak(2, hold)];
  return [
    [[near, 400, OK], ...peak(2, 60)],
    peak(46, 60),
    peak(70, 70),
    peak(800, 800),
    peak(1100, 900),
    again(44, 116),
    again(56, 60),
    // What stays under the bar after a hold is no part of the pressure.
    [...peak(2, 60), [near, 1000, OK], ...peak(2, 60)],
  ];
}

/** The headroom is 1,000 MiB: a minute's growth is YELLOW from 75 s left. */
const headroom = (values) => [
  [{ ...values, 'memory_growth.last_1m': 13 }, 10, OK],
  [{ ...values, 'memory_growth.last_1m': 13.6 }, 10, WARN],
];

/** All in MiB: the RAM, the model, and what is left when the alert turns YELLOW and RED. */
function besideModel(total, model, yellow, red) {
  const left = (mib, status) => [
    { 'memory.total': total, 'memory.model': model, 'ram.used': 100 - (100 * mib) / total },
    4,
    status,
  ];
  return [left(yellow * 1.02, OK), left(yellow * 0.98, WARN), left(red * 1.02, WARN), left(red * 0.98, CRIT)];
}

/** A fifth is left, and goes within each span's minutes. Below the floor, no rate counts. */
const tableFilling = (table) => [
  ...Object.entries({ ...(table !== 'watches' && { last_1m: 3 }), last_3m: 20, last_10m: 60, last_1h: 120 }).map(
    ([span, minutes]) =>
      bars(`${table}_growth.${span}`, 20, OK, WARN, 1200 / minutes, 600 / minutes, { [`limits.${table}`]: 80 }),
  ),
  bars(`limits.${table}`, 20, OK, WARN, 30, 30, { [`${table}_growth.last_10m`]: 1000 }),
  bars(`limits.${table}`, 20, OK, WARN, 60, 60, { [`${table}_growth.last_3m`]: 1000 }),
];

export const STORIES = {
  'memory.conf': {
    ram: [
      [
        [{ 'ram.used': 84.5 }, 10, OK],
        [{ 'ram.used': 85.5 }, 2, WARN],
        [{ 'ram.used': 80.5 }, 1000, WARN],
        [{ 'ram.used': 79.5 }, 880, WARN],
        [{ 'ram.used': 81 }, 10, WARN],
        [{ 'ram.used': 79.5 }, 880, WARN],
        [{ 'ram.used': 79.5 }, 40, OK],
      ],
      ...held({ 'ram.used': 86 }, { 'ram.used': 84 }, { 'ram.used': 17 }, 0),
      bars('ram.used', 2, WARN, CRIT, 95, 92),
      [
        [{ ...MAC, 'ram.used': 86 }, 2, WARN],
        [{ ...MAC, 'ram.used': 84.5 }, 1000, WARN],
        [{ ...MAC, 'ram.used': 83.5 }, 920, OK],
      ],
      besideModel(10_000, 4000, 900, 300),
      besideModel(1024, 900, 154, 51),
      besideModel(3500, 3000, 525, 175),
      besideModel(4800, 4000, 614, 205),
      besideModel(8192, 7000, 614, 205),
      besideModel(9600, 9000, 614, 205),
      besideModel(12_000, 11_000, 720, 240),
      besideModel(65_536, 65_000, 3932, 1311),
      besideModel(72_000, 72_000, 4320, 1440),
      besideModel(98_304, 90_000, 4915, 1638),
      besideModel(524_288, 510_000, 4915, 1638),
    ],
    swap_in: [
      [
        [{ ...swap(9.8), 'swap.used': 9000 }, 60, OK],
        [swap(10.2), 60, WARN],
        [swap(3.1), 1000, WARN],
        [swap(2.9), 880, WARN],
        [swap(2.9), 80, OK],
      ],
      [
        [swap(200), 24, OK],
        [swap(200), 10, WARN],
      ],
      [
        [swap(0.45), 40, OK],
        [swap(200, 200), 20, OK],
        [swap(0), 40, OK],
        [swap(0.55), 40, OK],
        [swap(200, 200), 20, CRIT],
      ],
      [[swap(20), 40, WARN], [swap(6), 40, WARN], ...bars('swap_io.in', 40, WARN, CRIT, 10, 5, swap(0, 50))],
      bars('swap_io.out', 40, WARN, CRIT, 10, 5, swap(50)),
      [0.45, 0.55].flatMap((trickle) => [
        [swap(20), 1000, WARN],
        ...Array.from({ length: 88 }, (_, n) => [swap(n % 2 ? 12 : trickle), 10, WARN]),
        [swap(trickle), 10, WARN],
        [swap(12), 10, WARN],
        [swap(trickle), 10, trickle < 0.5 ? OK : WARN],
      ]),
      [
        [swap(0.55), 40, OK],
        [swap(200), 10, WARN],
      ],
      ...held(swap(11), swap(9), swap(0), 30),
      [
        [{ ...swap(50, 50), 'ram.used': 79 }, 40, WARN],
        [swap(50, 50), 4, CRIT],
        [{ ...swap(50, 50), ...MAC, 'ram.used': 70 }, 4, CRIT],
      ],
      afterGap(swap(50), 30),
      acrossGap(swap(50, 50), 30, CRIT),
    ],
    kernel_pressure: [
      [
        [{ 'kernel_pressure.level': 2 }, 1000, OK],
        [{ 'kernel_pressure.level': 4 }, 2, CRIT],
        [{ 'kernel_pressure.level': 2 }, 2, OK],
      ],
    ],
    compressor: [bars('compressor.size', 10, OK, WARN, 0.58 * 8000, 0.55 * 8000, MAC)],
    memory_stall: [
      bars('stall.memory', 30, OK, WARN, 10, 5, TIGHT),
      bars('stall.memory', 30, WARN, CRIT, 20, 10, TIGHT),
      [2.1, 1.9].flatMap((trickle) => [
        [stall(90), 30, CRIT],
        [stall(trickle), 4, CRIT],
        [stall(trickle), 4, trickle < 2 ? WARN : CRIT],
      ]),
      acrossGap(stall(15), 20),
      acrossGap(stall(50), 20, CRIT),
      [
        [stall(85, 79), 114, OK],
        [stall(0, 79), 10, OK],
        [stall(85, 79), 114, OK],
        [stall(85, 79), 14, WARN],
        [stall(85, 79), 600, WARN],
        [stall(85, 81), 2, CRIT],
        [stall(85, 79), 2, WARN],
        [stall(0, 79), 30, OK],
      ],
    ],
    memory_running_out: [
      forecast('memory_growth', 'last_6s', OK, CRIT, 10),
      forecast('memory_growth', 'last_20s', OK, WARN, 45, 90),
      forecast('memory_growth', 'last_20s', WARN, CRIT, 30, 45),
      forecast('memory_growth', 'last_1m', OK, WARN, 75, 300),
      forecast('memory_growth', 'last_1m', WARN, CRIT, 60, 90),
      forecast('memory_growth', 'last_3m', OK, WARN, 300, 600),
      [
        [{ 'memory_growth.last_3m': 17 }, 10, WARN],
        [{ 'memory.available': 10_100 }, 2, WARN],
        [{ 'memory.available': 10_300 }, 2, OK],
        [{ 'memory_growth.last_3m': 17 }, 10, WARN],
        [{}, 10, OK],
      ],
      forecast('memory_growth', 'last_3m', WARN, CRIT, 100, 150),
      [
        [{ 'ram.used': 86, 'memory_growth.last_1m': 17 }, 10, OK],
        [{ 'memory_growth.last_1m': 17 }, 10, WARN],
        [{}, 60, OK],
        [{ 'memory_growth.last_1m': 17 }, 10, OK],
      ],
      headroom({ 'memory.available': 400, 'swap.free': 600 }),
      headroom({ 'memory.available': 100, 'swap.free': 900 }),
      headroom({ 'memory.available': 0, 'swap.free': 1100 }),
      headroom({ ...MAC, 'memory.available': 1700, 'compressor.size': 4000 }),
      headroom({ ...MAC, 'memory.available': 2000, 'compressor.size': 4300 }),
      headroom({ ...MAC, 'memory.available': 1300, 'compressor.size': 5500, 'swap.free': 9000 }),
    ],
    memory_leak: [
      forecast('memory_growth', 'last_10m', OK, WARN, 1800, 3600),
      forecast('memory_growth', 'last_10m', WARN, CRIT, 420, 630),
      forecast('memory_growth', 'last_1h', OK, WARN, 7200, 14400),
      forecast('memory_growth', 'last_1h', WARN, CRIT, 600, 900),
    ],
    leftover_memory: [bars('leftovers.memory', 40, OK, WARN, 15, 10), acrossGap({ 'leftovers.memory': 50 }, 30)],
    kernel_memory: [
      [5.9, 6.1, 5.9].map((gib, n) => [kernel(gib, 8), 620, n === 1 ? WARN : OK]),
      [9.4, 9.8].map((gib, n) => [kernel(gib, 32), 620, n === 1 ? WARN : OK]),
      [17.8, 18.2].map((gib, n) => [kernel(gib, 128), 620, n === 1 ? WARN : OK]),
      [30, 31.5].map((gib, n) => [kernel(gib, 256), 620, n === 1 ? WARN : OK]),
      [0.48, 0.52].map((share, n) => [kernel(20, 32, share), 620, n === 1 ? WARN : OK]),
      acrossGap(kernel(20, 32), 600),
    ],
  },
  'cpu.conf': {
    cpu: [
      [
        [{ 'cpu.busy': 84 }, 700, OK],
        [{ 'cpu.busy': 86 }, 700, WARN],
        [{ 'cpu.busy': 81 }, 1000, WARN],
        [{ 'cpu.busy': 79 }, 70, OK],
      ],
      [
        [{ 'cpu.busy': 100 }, 3600, WARN],
        [{ 'cpu.busy': 5 }, 30, OK],
      ],
      [
        [{ 'cpu.busy': 100 }, 570, OK],
        [{ 'cpu.busy': 100 }, 40, WARN],
      ],
      [
        [{ 'cpu.busy': 100 }, 540, OK],
        [{ 'cpu.busy': 75 }, 70, OK],
      ],
      [
        [{ 'cpu.busy': 100 }, 100, OK],
        [{ 'cpu.busy': 75 }, 400, OK],
        [{ 'cpu.busy': 100 }, 110, OK],
      ],
      [
        [{ 'cpu.busy': 75 }, 200, OK],
        [{ 'cpu.busy': 100 }, 400, OK],
      ],
      afterGap({ 'cpu.busy': 100 }, 600),
    ],
    runaway: [
      [
        [hog('hog_1', 84), 700, OK],
        [hog('hog_1', 86), 590, OK],
        [hog('hog_1', 86), 30, WARN],
        [hog('hog_1', 0), 10, OK],
      ],
      afterGap(hog('hog_1', 100), 600),
      [15, 17, 1000 * 1024, 1050 * 1024].map((data, n) => [
        { ...hog('hog_1', 100), 'hog_1.data': data },
        620,
        n % 3 ? OK : WARN,
      ]),
    ],
    stuck_work: [
      [
        [hog('work_hog_1', 84), 7200, OK],
        [hog('work_hog_1', 86), 28_000, OK],
        [{ ...hog('work_hog_1', 86), 'monitor.watched': 550 }, 1000, OK],
        [{ ...hog('work_hog_1', 86), 'monitor.watched': 600 }, 10, WARN],
        [hog('work_hog_1', 0), 10, OK],
      ],
    ],
    leftover_cpu: [bars('leftovers.cpu', 320, OK, WARN, 20, 10), afterGap({ 'leftovers.cpu': 60 }, 300)],
    unused_cpu: [
      [
        [{ 'unused.cpu': 74 }, 4000, OK],
        [{ 'unused.cpu': 77 }, 2400, OK],
        [{ 'unused.cpu': 77 }, 300, WARN],
        [{ 'unused.cpu': 54 }, 600, WARN],
        [{ 'unused.cpu': 51 }, 320, OK],
      ],
      [
        [{ 'unused.cpu': 400 }, 2600, WARN],
        [{ 'unused.cpu': 20 }, 20, WARN],
        [{ 'unused.cpu': 18 }, 20, OK],
      ],
      [[{ 'unused.cpu': 400 }, 2600, WARN], ...afterGap({ 'unused.cpu': 400 }, 300)],
    ],
  },
  'disk.conf': {
    disk_space: [
      [20.2, 19.8, 21.8, 22.2].map((free, n) => [disk(free, 4000), 10, n % 3 ? WARN : OK]),
      [12.2, 11.8, 13.8, 14.2].map((free, n) => [disk(free, 400), 10, n % 3 ? WARN : OK]),
      [5.1, 4.9, 5.9, 6.1].map((free, n) => [disk(free, 100), 10, n % 3 ? WARN : OK]),
      [3.1, 2.9, 3.5, 3.7].map((free, n) => [disk(free, 30), 10, n % 3 ? WARN : OK]),
      [2.1, 1.9, 2.4, 2.6].map((free, n) => [disk(free, 400), 10, n % 3 ? CRIT : WARN]),
      [0.52, 0.48].map((free, n) => [disk(free, 10), 10, n ? CRIT : WARN]),
    ],
    disk_filling: [
      forecast('disk_growth', 'last_6s', OK, CRIT, 30),
      forecast('disk_growth', 'last_20s', OK, CRIT, 90),
      forecast('disk_growth', 'last_1m', OK, WARN, 600, 1200),
      forecast('disk_growth', 'last_1m', WARN, CRIT, 300, 450),
      forecast('disk_growth', 'last_3m', OK, WARN, 1200, 2400),
      forecast('disk_growth', 'last_10m', OK, WARN, 3600, 7200),
      forecast('disk_growth', 'last_10m', WARN, CRIT, 1200, 1800),
      forecast('disk_growth', 'last_1h', OK, WARN, 14_400, 21_600),
    ],
    io_stall: [
      bars('stall.io', 140, OK, WARN, 40, 25, { 'load.per_core': 3 }),
      bars('load.per_core', 140, OK, WARN, 1, 1, { 'stall.io': 90 }),
      acrossGap({ 'stall.io': 90, 'load.per_core': 3 }, 120),
    ],
  },
  'volumes.conf': VOLUME_STORIES,
  'docker.conf': {
    docker_memory: [
      bars('docker_memory.used', 10, OK, WARN, 80, 75),
      bars('docker_memory.used', 10, WARN, CRIT, 95, 92),
    ],
    container_restart: [
      [0, 295, 305].map((quiet) => [{ 'docker_restarts.quiet': quiet }, 10, quiet < 300 ? WARN : OK]),
    ],
  },
  'limits.conf': {
    process_table: [bars('limits.processes', 10, OK, WARN, 50, 45), bars('limits.processes', 10, WARN, CRIT, 80, 75)],
    ptys: [bars('limits.ptys', 10, OK, WARN, 75, 70), bars('limits.ptys', 10, WARN, CRIT, 95, 92)],
    open_files: [bars('limits.files', 10, OK, WARN, 80, 75), bars('limits.files', 10, WARN, CRIT, 95, 92)],
    watches: [bars('limits.watches', 10, OK, WARN, 85, 80), bars('limits.watches', 10, WARN, CRIT, 95, 92)],
    ports: [bars('limits.ports', 10, OK, WARN, 80, 75), bars('limits.ports', 10, WARN, CRIT, 95, 92)],
    files_filling: tableFilling('files'),
    watches_filling: tableFilling('watches'),
    ports_filling: tableFilling('ports'),
  },
};
