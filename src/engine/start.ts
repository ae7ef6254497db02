import { usageError } from '../model/errors.ts';
import { openBuiltinEngine } from './builtin/lasting-engine.ts';
import type { Engine, EngineOptions } from './engine.ts';
import { parseAddress } from './netdata/api.ts';
import { clearLeftovers } from './netdata/daemon.ts';
import { startExistingNetdata } from './netdata/existing-engine.ts';
import { findNetdata, GET_NETDATA } from './netdata/find.ts';
import { PrivateNetdata } from './netdata/private-engine.ts';

const FLEET_NOTICE = `This machine is not in the fleet, because streaming needs Netdata: ${GET_NETDATA}`;

function startBuiltin(options: EngineOptions): Engine {
  const engine = openBuiltinEngine(options);
  let wanted = options.fleet;
  return {
    feed: (sample) => engine.feed(sample),
    report: () => engine.report(),
    setRules: (next) => engine.setRules(next),
    setFleet: (next) => {
      wanted = next;
    },
    notices: () => (wanted.parent || wanted.listen ? [FLEET_NOTICE] : []),
    stop: async () => {},
  };
}

/** Call it only with the monitor's lock: it ends what a killed monitor left behind. */
export async function startEngine(options: EngineOptions): Promise<Engine> {
  const { home, choice, netdata } = options;
  if (netdata !== undefined && choice === 'builtin') throw usageError('--netdata cannot go with --engine builtin');
  await clearLeftovers(home);
  if (netdata !== undefined) return startExistingNetdata(parseAddress(netdata), options);
  const installed = choice === 'builtin' ? undefined : findNetdata();
  if (installed) return new PrivateNetdata(options, installed);
  if (choice === 'netdata') throw usageError(`Netdata was not found: ${GET_NETDATA}, or use --engine builtin`);
  return startBuiltin(options);
}
