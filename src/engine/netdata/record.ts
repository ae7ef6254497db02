import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { tryReadJson, writeAtomically } from '../../host/files.ts';
import type { Home } from '../../host/home.ts';
import type { Address } from './api.ts';

/** Tells `dashboard` where the monitor's Netdata answers, and the next monitor what a killed one left behind. */
export interface NetdataRecord {
  address: Address;
  /** Of a Netdata that we started. */
  birth?: string;
  shortLink?: string;
}

const pathOf = (home: Home): string => join(home.state, 'netdata.json');

export function writeRecord(home: Home, record: NetdataRecord): void {
  try {
    writeAtomically(pathOf(home), JSON.stringify({ v: 1, ...record }));
  } catch {
    // A full disk must not stop the light.
  }
}

export function readRecord(home: Home): NetdataRecord | undefined {
  const record = tryReadJson(pathOf(home)) as (NetdataRecord & { v: unknown }) | undefined;
  return record?.v === 1 ? record : undefined;
}

export function removeRecord(home: Home): void {
  try {
    rmSync(pathOf(home), { force: true });
  } catch {
    // Each reader checks that what the record names is still there.
  }
}
