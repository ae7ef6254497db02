// A Mac that exists only as the output of its commands. `spawned` lists every command that the probe started.

import { basename } from 'node:path';
import { GiB, KiB, MiB } from '../../src/core/units.ts';
import { DarwinPlatform } from '../../src/probe/darwin/platform.ts';
import { UID } from './snapshots.ts';
import { socketsOf, standInTable } from './stand-in-machine.ts';

const PAGE_BYTES = 16384;

function lstart(at) {
  const [weekday, day, month, year, time] = new Date(at).toUTCString().split(/,? /);
  return `${weekday} ${month} ${String(Number(day)).padStart(2)} ${time} ${year}`;
}

function listingRow({ pid, ppid, pgid, uid, state = 'S', tdev = '??', cpuSeconds, residentBytes, startedAt, name }) {
  const time = `${Math.floor(cpuSeconds / 60)}:${(cpuSeconds % 60).toFixed(2).padStart(5, '0')}`;
  const ucomm = name.slice(0, 16).padEnd(16);
  return `${String(pid).padStart(5)} ${ppid} ${pgid} ${uid} ${state} ${tdev} ${time} ${residentBytes / KiB} ${lstart(startedAt)}     ${ucomm}`;
}

/** The kernel withholds that of Apple's own programs, and `ps` stops short of a retitled program's. */
const hidesEnvironment = ({ executable, isRetitled }) =>
  isRetitled || /^\/(bin|sbin|System|usr\/(bin|sbin|libexec))\//.test(executable);

function vmStat({ ramBytes, appBytes, wiredBytes, compressedBytes, swapInBytes, swapOutBytes }) {
  const rest = ramBytes - appBytes - wiredBytes - compressedBytes;
  const counts = {
    'Pages free': 64 * MiB,
    'Pages active': appBytes,
    'Pages inactive': Math.max(0, rest - 64 * MiB),
    'Pages speculative': 0,
    'Pages wired down': wiredBytes,
    'Pages purgeable': 0,
    'Anonymous pages': appBytes,
    'Pages occupied by compressor': compressedBytes,
    Swapins: swapInBytes,
    Swapouts: swapOutBytes,
  };
  const lines = Object.entries(counts).map(([label, bytes]) => `${label}:   ${Math.round(bytes / PAGE_BYTES)}.`);
  return [`Mach Virtual Memory Statistics: (page size of ${PAGE_BYTES} bytes)`, ...lines];
}

function topSize(bytes) {
  const power = [0, 1, 2, 3].find((n) => bytes / KiB ** n < 10_000);
  return `${Math.round(bytes / KiB ** power)}${'BKMG'[power]}`;
}

/** Change `state` to move its memory. `answers.vm_stat = () => ...` replaces a command, to fail or hang it. */
export function standInMac(userHome = '/Users/nobody') {
  const machine = standInTable(userHome);
  const memory = {
    ramBytes: 16 * GiB,
    appBytes: 6 * GiB,
    wiredBytes: 2 * GiB,
    compressedBytes: GiB,
    freeBytes: 64 * MiB,
  };
  const state = { ...memory, swapInBytes: 0, swapOutBytes: 0, pressureLevel: 1, ptys: 4, openFiles: 9000, closed: [] };
  const spawned = [];
  const answers = {};

  const chosen = (args) => {
    const pids = args.includes('-p') && args[args.indexOf('-p') + 1].split(',').map(Number);
    return pids ? pids.flatMap((pid) => machine.table.get(pid) ?? []) : [...machine.table.values()];
  };
  const commands = {
    vm_stat: () => vmStat(state),
    sysctl: ([flag]) => {
      const uuid = '0A1B2C3D-0000-4000-8000-00000000CAFE';
      if (flag === '-n') return [uuid];
      return [
        `kern.memorystatus_vm_pressure_level: ${state.pressureLevel}`,
        'vm.swapusage: total = 2048.00M  used = 512.00M  free = 1536.00M  (encrypted)',
        'kern.maxprocperuid: 2666',
        'kern.maxproc: 4000',
        'kern.tty.ptmx_max: 511',
        `kern.num_files: ${state.openFiles}`,
        'kern.maxfiles: 122880',
        `net.inet.tcp.pcbcount: ${20 + state.closed.length + [...machine.table.values()].flatMap(socketsOf).length}`,
        'net.inet.ip.portrange.first: 49152',
        'net.inet.ip.portrange.last: 65535',
        `kern.bootsessionuuid: ${uuid}`,
      ];
    },
    ps: (args) =>
      chosen(args).map((row) => {
        if (!args[2].endsWith('args=')) return listingRow(row);
        const environment =
          args[0].includes('E') && !hidesEnvironment(row) ? Object.entries(row.env).filter(([, value]) => value) : [];
        const line = [...row.argv, ...environment.map((pair) => pair.join('='))].join(' ');
        return args[2] === 'args=' ? line : `${row.pid} ${lstart(row.startedAt)}     ${line}`;
      }),
    netstat: () => [
      'Active Internet connections (including servers)',
      'Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)',
      'tcp46      0      0  *.22                   *.*                    LISTEN',
      ...[...machine.table.values()]
        .flatMap(socketsOf)
        .map(([port, peer]) => `tcp6  0  0  ::1.${port}  ${peer ? `::1.${peer}  ESTABLISHED` : '*.*  LISTEN'}`),
      ...state.closed.map(([port, peer]) => `tcp4  0  0  127.0.0.1.${port}  127.0.0.1.${peer}  TIME_WAIT`),
    ],
    top: (args) => [
      'Processes: many',
      '',
      'PID    MEM  ',
      ...chosen(args).map((row) => `${row.pid}  ${topSize(row.footprintBytes ?? row.residentBytes)}  `),
    ],
    lsof: (args) =>
      chosen(args).flatMap((row) => {
        const { pid, cwd, ptys = 0, files = [], input, output } = row;
        if (args.includes('cwd')) return [`p${pid}`, 'fcwd', `n${cwd}`];
        if (args.includes('-o')) return [`p${pid}`, ...(row.ioBytes ? ['f3', 'tREG', `o0t${row.ioBytes}`] : [])];
        if (args.includes('/dev/ptmx')) return [`p${pid}`, ...Array.from({ length: ptys }, (_, n) => `f${n + 9}`)];
        const fields = ({ path, bytes = 0, device = 1, deleted, fd = 3 }) => [
          `f${fd}`,
          'aw',
          'tREG',
          `D0x${device.toString(16)}`,
          `s${bytes}`,
          `k${deleted ? 0 : 1}`,
          `n${path}`,
        ];
        const sockets = socketsOf(row).flatMap(([port, peerPort]) => [
          ...['f9', 'au', 'tIPv6', peerPort ? `n[::1]:${port}->[::1]:${peerPort}` : `n*:${port}`],
          ...[`TST=${peerPort ? 'ESTABLISHED' : 'LISTEN'}`, 'TQR=0', 'TQS=0'],
        ]);
        const stdin = ['f0', 'ar', `t${{ pipe: 'PIPE', socket: 'unix', file: 'REG' }[input] ?? 'CHR'}`];
        const stdout = output ? fields({ path: output, fd: 1 }) : [];
        return [`p${pid}`, ...stdin, ...stdout, ...files.flatMap(fields), ...sockets];
      }),
  };
  function runSync(file, args) {
    const name = basename(file);
    spawned.push(name);
    return answers[name]?.(args) ?? `${commands[name](args).join('\n')}\n`;
  }
  const mac = {
    uid: UID,
    now: machine.now,
    run: async (file, args) => runSync(file, args),
    runSync,
    readCpu: () => ({ cores: 10, busySeconds: (machine.now() % 1e9) / 1000, load1: 1.5 }),
    ramBytes: () => state.ramBytes,
    freeBytes: () => state.freeBytes,
    listDevices: () => [
      'null',
      'ttys0',
      ...Array.from({ length: state.ptys }, (_, n) => `ttys${String(n).padStart(3, '0')}`),
    ],
  };
  return {
    ...machine,
    mac,
    state,
    spawned,
    answers,
    platform: (onFault = () => {}) => new DarwinPlatform(mac, onFault),
  };
}
