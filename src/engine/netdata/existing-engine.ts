import type { Engine, EngineOptions } from '../engine.ts';
import { bindRules } from '../rules/rule.ts';
import type { Address } from './api.ts';
import { askWithOthers } from './other-alerts.ts';
import { Poller } from './poller.ts';
import { removeRecord, writeRecord } from './record.ts';

const POLL_MS = 1000;
const MEND = 'put the plugin and the rules into that Netdata with mac-pressure install, and restart it';
const FLEET_NOTICE = 'fleet.parent and fleet.listen do nothing with --netdata: use the stream.conf of that Netdata';

/** Reads the alerts of a Netdata that runs our plugin and our rules by itself. */
export function startExistingNetdata(address: Address, options: EngineOptions): Engine {
  const { home, os, onChange } = options;
  let { fleet } = options;
  let expected = bindRules(options.rules, os);
  const poller = new Poller({
    ask: () => askWithOthers(address, expected),
    forecast: () => [],
    next: () => POLL_MS,
    onChange,
    mend: MEND,
  });
  poller.trust.expect(expected);
  poller.pollIn(0);
  writeRecord(home, { address });
  return {
    feed: () => {},
    report: () => poller.report(),
    setRules: (rules) => {
      expected = bindRules(rules, os);
      poller.trust.expect(expected);
    },
    setFleet: (next) => {
      fleet = next;
    },
    notices: () => (fleet.parent || fleet.listen ? [FLEET_NOTICE] : []),
    stop: async () => {
      poller.stop();
      removeRecord(home);
    },
  };
}
