import type { Command } from 'commander';
import { execa } from 'execa';
import { refusal, usageError } from '../../core/errors.ts';
import { DAY_MS, formatDuration, MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { API_TIMEOUT_MS } from '../../netdata/api.ts';
import { openDashboard } from '../../netdata/dashboard/proxy.ts';
import { GET_NETDATA } from '../../netdata/instance/find.ts';
import { readNetdataRecord } from '../../netdata/record.ts';
import { processTable } from '../../process/table.ts';
import { findHome, type Home } from '../../store/home.ts';
import { request } from '../../store/http.ts';
import { runningMonitor } from '../../store/lock.ts';
import { durationOption } from './options.ts';

const IDLE_MS = 15 * MINUTE_MS;

async function checkNetdata(home: Home): Promise<void> {
  if (!runningMonitor(home)) throw refusal('the monitor is not running. Start it with: mac-pressure start');
  const address = readNetdataRecord(home)?.address;
  if (!address) {
    throw refusal(
      `the monitor runs on the built-in engine, which has no dashboard. Use mac-pressure watch, or ${GET_NETDATA} and start the monitor again, without --engine builtin`,
    );
  }
  const page = await request(address, '/', AbortSignal.timeout(API_TIMEOUT_MS)).catch(() => undefined);
  page?.destroy();
  if (!page) throw refusal('Netdata does not answer. Run mac-pressure to see why');
  if (page.statusCode === 404) {
    throw refusal(
      "Netdata's dashboard is not installed. Install it (netdata-web on Debian) and start the monitor again",
    );
  }
}

/** The address is printed anyway, so a machine without a desktop loses nothing. */
function openInBrowser(url: string): void {
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  execa(opener, [url], { stdio: 'ignore', detached: true, reject: false }).unref();
}

/** A confined browser (snap, flatpak) runs as the user, so it passes, though it could not read a private file of ours. */
const isOwnConnection = (fromPort: number, toPort: number): Promise<boolean> =>
  processTable.isOwnConnection(fromPort, toPort).catch(() => false);

export function define(command: Command): void {
  command
    .option('--no-open', 'only print the address')
    .option(
      '--idle <duration>',
      `close after this long without a request (default: ${IDLE_MS / MINUTE_MS}m)`,
      durationOption,
    )
    .action(async ({ open, idle = IDLE_MS }: { open: boolean; idle?: number }) => {
      if (idle < SECOND_MS || idle > DAY_MS) throw usageError('--idle must be from 1s to 24h');
      const home = findHome();
      await checkNetdata(home);
      const { url, entryUrl, closed } = await openDashboard(
        () => readNetdataRecord(home)?.address,
        idle,
        isOwnConnection,
      );
      console.log(`${url}\nOpen until you press Ctrl-C, or it goes unused for ${formatDuration(idle)}.`);
      if (open) openInBrowser(entryUrl);
      await closed;
      console.log(`Closed, after ${formatDuration(idle)} unused. To open it again: mac-pressure dashboard`);
    });
}
