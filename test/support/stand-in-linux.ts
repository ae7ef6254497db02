// A Linux that exists only as a folder with `proc` and `sys` in it.

import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { KiB } from '../../src/core/units.ts';
import { LinuxPlatform } from '../../src/probe/linux/platform.ts';
import { tempFolder } from './sandbox.ts';
import { UID } from './snapshots.ts';
import { BOOTED_AT, socketsOf, standInTable } from './stand-in-machine.ts';

/** 16 GiB with 10 available, 4 cores, 2 GiB of swap with half free. */
const FILES = {
  'proc/meminfo':
    'MemTotal: 16777216 kB\nMemFree: 1 kB\nMemAvailable: 10485760 kB\nSwapTotal: 2097152 kB\nSwapFree: 1048576 kB\n' +
    'SUnreclaim: 100000 kB\nKernelStack: 5000 kB\nPageTables: 20000 kB\nSecPageTables: 7 kB\nVmallocUsed: 30000 kB\nPercpu: 1000 kB\n',
  'proc/stat': `cpu  1000 200 300 90000 5000 40 60 700 0 0\ncpu0 1\ncpu1 1\ncpu2 1\ncpu3 1\nbtime ${BOOTED_AT / 1000}\n`,
  'proc/vmstat': 'nr_free_pages 1\npswpin 10\npswpout 20\n',
  'proc/loadavg': '2.00 1.00 0.50 3/400 999\n',
  'proc/pressure/memory': 'some avg10=0.00 total=9000000\nfull avg10=0.00 total=1500000\n',
  'proc/pressure/io': 'some avg10=0.00 total=9000000\nfull avg10=0.00 total=2500000\n',
  'proc/sys/kernel/pid_max': '32768\n',
  'proc/sys/kernel/threads-max': '120000\n',
  'proc/sys/kernel/pty/nr': '4\n',
  'proc/sys/kernel/pty/max': '4096\n',
  'proc/sys/kernel/random/boot_id': 'stand-in\n',
};

export function statLine({
  pid,
  name,
  state = 'S',
  ppid,
  pgid,
  flags = 0,
  cpuSeconds,
  threads = 1,
  startedAt,
  residentBytes,
}) {
  const times = `${Math.round(cpuSeconds * 100)} 0 0 0 20 0 ${threads} 0 ${(startedAt - BOOTED_AT) / 10}`;
  return `${pid} (${name.slice(0, 15)}) ${state} ${ppid} ${pgid} ${pgid} 0 -1 ${flags} 0 0 0 0 ${times} 1000 ${residentBytes / 4096}\n`;
}

const address = (port = 0) => `0100007F:${port.toString(16).padStart(4, '0')}`;
const tcpRows = (row) =>
  socketsOf(row).map(
    ([port, peerPort], n) =>
      `   0: ${address(port)} ${address(peerPort)} ${peerPort ? '01' : '0A'} 0:0 00:0 0   ${UID}   0 ${row.pid}${n} 1`,
  );

/** `files` adds to the defaults or replaces them; `undefined` removes one. */
export function standInLinux(userHome = '/home/nobody', files = {}) {
  const machine = standInTable(userHome);
  const root = tempFolder();
  function write(changes) {
    for (const [path, text] of Object.entries(changes)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      if (text !== undefined) writeFileSync(join(root, path), text);
    }
  }
  function link(path, target) {
    write({ [path]: undefined });
    symlinkSync(target, join(root, path));
  }
  function writeProcess(row) {
    const { pid, uid, argv, env, residentBytes, footprintBytes = residentBytes, files: open = [], ptys = 0 } = row;
    const variables = Object.entries(env).flatMap(([name, value]) => (value ? `${name}=${value}\0` : []));
    write({
      [`proc/${pid}/stat`]: statLine(row),
      [`proc/${pid}/status`]: `Uid:\t${uid}\t${uid}\nRssAnon:\t${residentBytes / KiB} kB\nVmSwap:\t${(footprintBytes - residentBytes) / KiB} kB\nSigIgn:\t000000000000000${row.ignoresHangup ? 7 : 6}\n`,
      [`proc/${pid}/io`]: `rchar: ${row.ioBytes ?? 0}\nwchar: 0\n`,
      [`proc/${pid}/cmdline`]: `${argv.join('\0')}\0`,
      [`proc/${pid}/environ`]: variables.join(''),
      ...Object.fromEntries(open.map((_, fd) => [`proc/${pid}/fdinfo/${fd + 3}`, 'pos:\t0\nflags:\t0100001\n'])),
    });
    const targets = [
      ...open.map(({ path }) => path),
      ...Array(ptys).fill('/dev/ptmx'),
      ...socketsOf(row).map((_, n) => `socket:[${pid}${n}]`),
    ];
    const links = { exe: row.executable, cwd: row.cwd, 'ns/pid': row.namespace ?? 'pid:[1]' };
    for (const [fd, target] of targets.entries()) links[`fd/${fd + 3}`] = target;
    links['fd/0'] = { pipe: 'pipe:[4]', socket: 'socket:[4]', file: '/work/input.csv' }[row.input] ?? '/dev/null';
    links['fd/1'] = row.output ?? 'pipe:[5]';
    for (const [name, target] of Object.entries(links)) link(`proc/${pid}/${name}`, target);
  }
  let written = new Map();
  /** Leaves the folder of an unchanged process alone, since removing folders is slow. */
  function writeTable() {
    const before = written;
    written = new Map([...machine.table.values()].map((row) => [`${row.pid}`, JSON.stringify(row)]));
    const isCurrent = (pid) => before.has(pid) && before.get(pid) === written.get(pid);
    for (const name of readdirSync(join(root, 'proc')))
      if (/^\d/.test(name) && !isCurrent(name)) rmSync(join(root, 'proc', name), { recursive: true });
    for (const row of machine.table.values()) if (!isCurrent(`${row.pid}`)) writeProcess(row);
  }
  write({ ...FILES, ...files });
  link('proc/self/ns/pid', 'pid:[1]');

  const options = { root, uid: UID, now: machine.now, onFault: () => {} };
  /** The folder is brought up to date with the table before each listing. */
  function platform(onFault = options.onFault) {
    const linux = new LinuxPlatform({ ...options, onFault });
    for (const method of ['scan', 'readTurnover']) {
      const list = linux.processes[method].bind(linux.processes);
      linux.processes[method] = (...args) => {
        writeTable();
        write({ 'proc/net/tcp': [...machine.table.values()].flatMap(tcpRows).join('\n') });
        return list(...args);
      };
    }
    return linux;
  }
  return { ...machine, root, options, write, platform };
}
