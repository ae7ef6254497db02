// The commands that the probe starts in an hour on a calm Mac, counted on a stand-in for one.
import { groupBy } from '../../../src/core/lists.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/core/units.ts';
import { TICK_MS } from '../../../src/monitor/snapshot-source.ts';
import { Probe } from '../../../src/probe/probe.ts';
import { standInMac } from '../../support/stand-in-mac.ts';
import type { Lab } from '../lab/lab.ts';
import { note, type Row } from '../lab/row.ts';

const SESSIONS = 5;
/** A Mac is never still: one helper gives way to another this often. */
const CHURN_TICKS = 5;

export async function benchMac(lab: Lab): Promise<Row[]> {
  const { home, userHome } = lab.box('mac');
  const mac = standInMac(userHome);
  for (let n = 0; n < SESSIONS; n++) mac.start(1, ['/usr/local/bin/claude']);
  while (mac.table.size < 500) mac.start(1, ['/usr/libexec/helper']);
  const probe = new Probe({ home, now: mac.now, platform: mac.platform });
  await probe.read();
  mac.spawned.length = 0;

  const beganAt = mac.now();
  let helper = 0;
  for (let tick = 1; tick <= HOUR_MS / TICK_MS; tick++) {
    if (tick % CHURN_TICKS === 0) {
      if (helper) mac.end(helper);
      helper = mac.start(1, ['/usr/libexec/mdworker']);
    }
    mac.advance(beganAt + tick * TICK_MS - mac.now());
    await probe.read();
  }
  probe.close();

  const perMinute = ({ length }: string[]): string => ((length * MINUTE_MS) / HOUR_MS).toFixed(1);
  const byName = [...groupBy(mac.spawned, (name) => name)].map(([name, all]) => `${name} ${perMinute(all)}`);
  return [note('commands a minute on a calm Mac (a stand-in)', `${perMinute(mac.spawned)} (${byName.join(', ')})`)];
}
