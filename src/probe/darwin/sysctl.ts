import { MiB } from '../../core/units.ts';
import { type PortRange, toPortRange } from '../ports.ts';

export const SYSCTL_NAMES = [
  'kern.memorystatus_vm_pressure_level',
  'vm.swapusage',
  'kern.maxprocperuid',
  'kern.maxproc',
  'kern.tty.ptmx_max',
  'kern.num_files',
  'kern.maxfiles',
  'net.inet.tcp.pcbcount',
  'net.inet.ip.portrange.first',
  'net.inet.ip.portrange.last',
];

/** A name that is missing or makes no sense is left out. */
export interface Sysctl {
  pressureLevel?: number;
  swapUsedBytes?: number;
  maxProcessesOfUser?: number;
  maxProcesses?: number;
  maxPtys?: number;
  files?: number;
  maxFiles?: number;
  /** TCP sockets, those in TIME_WAIT included. */
  sockets?: number;
  portRange?: PortRange;
}

export function parseSysctl(text: string): Sysctl {
  const values = new Map([...text.matchAll(/^([\w.]+): (.*)$/gm)].map(([, name, value = '']) => [name, value.trim()]));
  const count = (name: string, pattern = /^\d{1,9}$/): number | undefined =>
    Number(pattern.exec(values.get(name) ?? '')?.[0]) || undefined;
  const [, whole, fraction] = /\btotal = \S+ +used = (\d{1,9})[.,](\d+)M/.exec(text) ?? [];
  return {
    pressureLevel: count('kern.memorystatus_vm_pressure_level', /^[124]$/),
    swapUsedBytes: whole === undefined ? undefined : Math.round(Number(`${whole}.${fraction}`) * MiB),
    maxProcessesOfUser: count('kern.maxprocperuid'),
    maxProcesses: count('kern.maxproc'),
    maxPtys: count('kern.tty.ptmx_max'),
    files: count('kern.num_files'),
    maxFiles: count('kern.maxfiles', /^\d{1,10}$/),
    sockets: count('net.inet.tcp.pcbcount'),
    portRange: toPortRange(count('net.inet.ip.portrange.first'), count('net.inet.ip.portrange.last')),
  };
}
