// `mac-pressure --fleet`, whose option is defined in check.ts.
import { readFleet } from '../../netdata/fleet/read.ts';
import { loadConfig } from '../../store/config/load.ts';
import { findHome } from '../../store/home.ts';
import { formatFleet } from '../views/fleet.ts';

export async function printFleet({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const machines = await readFleet(home, (await loadConfig(home)).fleet);
  console.log(json ? JSON.stringify({ v: 1, machines }) : formatFleet(machines, Date.now()));
}
