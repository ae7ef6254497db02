import { MiB } from '../../core/units.ts';

export const SYSCTL_NAMES = [
  'kern.memorystatus_vm_pressure_level',
  'vm.swapusage',
  'kern.maxprocperuid',
  'kern.maxproc',
  'kern.tty.ptmx_max',
];

/** A name that is missing or makes no sense is left out. */
export interface Sysctl {
  pressureLevel?: number;
  swapUsedBytes?: number;
  maxProcessesOfUser?: number;
  maxProcesses?: number;
  maxPtys?: number;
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
  };
}
