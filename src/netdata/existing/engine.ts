import { formatRule } from '../../rules/parser/format.ts';
import { loadOverShipped } from '../../rules/parser/load.ts';
import { isInFleet } from '../../store/config/fleet.ts';
import type { Address } from '../../store/http.ts';
import type { NetdataEngine, NetdataOptions } from '../engine.ts';
import { Poller } from '../poller.ts';
import { removeNetdataRecord, writeNetdataRecord } from '../record.ts';
import { askWithOthers } from './other-alerts.ts';

const POLL_MS = 1000;
const MEND = 'Put the plugin and the rules into that Netdata with mac-pressure install, and restart it';
const FLEET_NOTICE = 'fleet.parent and fleet.listen do nothing with --netdata: use the stream.conf of that Netdata';

/** Reads the alerts of a Netdata that runs our plugin and our rules by itself. */
export function startExistingNetdata(address: Address, options: NetdataOptions): NetdataEngine {
  const { home, os, onChange } = options;
  let { fleet } = options;
  // Files that were copied there by hand have no stamp, and know nothing of a moved bar or a replaced rule.
  const shipped = new Map(loadOverShipped().map((rule) => [rule.name, formatRule(rule)]));
  const poller = new Poller({
    ask: (expected) => askWithOthers(address, expected),
    next: () => POLL_MS,
    onChange,
    mend: MEND,
    needsStamp: (rules) => rules.some((rule) => (shipped.get(rule.name) ?? formatRule(rule)) !== formatRule(rule)),
  });
  poller.expect(options.rules, os);
  poller.pollIn(0);
  writeNetdataRecord(home, { address });
  return {
    feed: () => {},
    alerts: () => poller.alerts(),
    setRules: (rules) => poller.expect(rules, os),
    setFleet: (next) => {
      fleet = next;
    },
    notices: () => [...poller.notices(), ...(isInFleet(fleet) ? [FLEET_NOTICE] : [])],
    stop: async () => {
      poller.stop();
      removeNetdataRecord(home);
    },
  };
}
