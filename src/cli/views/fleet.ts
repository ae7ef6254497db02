import { formatBytes, formatDuration } from '../../core/units.ts';
import type { FleetMachine } from '../../netdata/fleet/saved-lights.ts';
import { padded, widest } from './fit-text.ts';

function detailOf({ at, availableBytes, cpuPercent }: FleetMachine, now: number): string {
  const readings = [
    ...(availableBytes === undefined ? [] : [`${formatBytes(availableBytes)} available`]),
    ...(cpuPercent === undefined ? [] : [`CPU ${Math.round(cpuPercent)}%`]),
  ];
  return readings.join(', ') || (at ? `last heard ${formatDuration(now - at)} ago` : 'sends no light');
}

export function formatFleet(machines: FleetMachine[], now: number): string {
  const width = widest(machines.map(({ name }) => name));
  return machines
    .map((machine) => {
      const note = machine.isThisMachine ? ' (this machine)' : '';
      return `${machine.light.padEnd('UNKNOWN'.length)}  ${padded(machine.name, width)}  ${detailOf(machine, now)}${note}`;
    })
    .join('\n');
}
