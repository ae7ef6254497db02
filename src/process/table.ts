import { LISTING_ARGS, PS } from './darwin/launches.ts';
import { type Mac, realMac } from './darwin/mac.ts';
import { type DarwinBoot, factsOfRow, parseListing, readDarwinBoot } from './darwin/ps.ts';
import type { ProcessFacts } from './facts.ts';
import { LinuxProcessList } from './linux/process-list.ts';

export type TableRow = ProcessFacts & { memoryBytes: number; isFork?: boolean };

let macBoot: DarwinBoot | undefined;

/** With resident sizes: footprints cost too much for a watchdog's pace. */
export function listMacProcessTable(mac: Mac): TableRow[] {
  const boot = macBoot ?? readDarwinBoot(mac.runSync);
  macBoot = boot;
  return parseListing(mac.runSync(PS, LISTING_ARGS)).map((row) => ({
    ...factsOfRow(row, boot),
    memoryBytes: row.residentBytes,
  }));
}

/** Every process with its memory, without kinds or owners. Throws when it may not look. */
export function listProcessTable(): TableRow[] {
  if (process.platform === 'darwin') return listMacProcessTable(realMac);
  const table = new LinuxProcessList('/proc');
  try {
    return table.list();
  } finally {
    table.close();
  }
}
