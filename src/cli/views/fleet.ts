import { formatBytes, formatDuration } from '../../core/units.ts';
import { type Machine, readFleet } from '../../netdata/fleet/read.ts';
import { loadConfig } from '../../store/config/load.ts';
import { findHome } from '../../store/home.ts';

function detailOf({ at, availableBytes, cpuPercent }: Machine, now: number): string {
  const readings = [
    ...(availableBytes === undefined ? [] : [`${formatBytes(availableBytes)} available`]),
    ...(cpuPercent === undefined ? [] : [`CPU ${Math.round(cpuPercent)}%`]),
  ];
  return readings.join(', ') || (at ? `last heard ${formatDuration(Math.max(0, now - at))} ago` : 'sends no light');
}

export function formatFleet(machines: Machine[], now: number): string {
  const width = Math.max(...machines.map(({ name }) => name.length));
  return machines
    .map((machine) => {
      const note = machine.isThisMachine ? ' (this machine)' : '';
      return `${machine.light.padEnd('UNKNOWN'.length)}  ${machine.name.padEnd(width)}  ${detailOf(machine, now)}${note}`;
    })
    .join('\n');
}

export async function printFleet({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const machines = await readFleet(home, (await loadConfig(home)).fleet);
  console.log(json ? JSON.stringify({ v: 1, machines }) : formatFleet(machines, Date.now()));
}
