import { isRaised } from '../core/alert.ts';
import { usageError } from '../core/errors.ts';
import { startExistingNetdata } from '../netdata/existing/engine.ts';
import { clearLeftovers } from '../netdata/instance/daemon.ts';
import { PrivateNetdata } from '../netdata/instance/engine.ts';
import { findNetdata, GET_NETDATA } from '../netdata/instance/find.ts';
import { openBuiltinEngine } from '../rules/engine/saved-alerts.ts';
import type { Engine, EngineOptions, Netdata } from '../rules/engine-interface.ts';
import { worseOf } from './worse-answer.ts';

const FLEET_NOTICE = `This machine is not in the fleet, because streaming needs Netdata: ${GET_NETDATA}`;

function startNetdata(options: EngineOptions): Netdata | undefined {
  const { choice, netdata } = options;
  if (netdata) return startExistingNetdata(netdata, options);
  const installed = choice === 'builtin' ? undefined : findNetdata();
  if (installed) return new PrivateNetdata(options, installed);
  if (choice === 'netdata') throw usageError(`Netdata was not found: ${GET_NETDATA}, or use --engine builtin`);
  return undefined;
}

/**
 * The built-in engine always runs, and a Netdata beside it where there is one.
 * Call it only with the monitor's lock: it ends what a killed monitor left behind.
 */
export async function startEngine(options: EngineOptions): Promise<Engine> {
  await clearLeftovers(options.home);
  const builtin = openBuiltinEngine(options);
  const netdata = startNetdata(options);
  let { fleet } = options;
  return {
    feed: (sample) => {
      builtin.feed(sample);
      netdata?.feed(sample, builtin.report().alerts.some(isRaised));
    },
    report: () => worseOf(builtin.report().alerts, netdata?.alerts() ?? []),
    setRules: (rules) => {
      builtin.setRules(rules);
      netdata?.setRules(rules);
    },
    setFleet: (next) => {
      fleet = next;
      netdata?.setFleet(next);
    },
    notices: () => netdata?.notices() ?? (fleet.parent || fleet.listen ? [FLEET_NOTICE] : []),
    stop: async () => netdata?.stop(),
  };
}
