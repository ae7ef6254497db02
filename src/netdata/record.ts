import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { tryReadJson, tryReadText, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import type { Address } from './api.ts';

/** Tells `dashboard` where the monitor's Netdata answers, and the next monitor what a killed one left behind. */
export interface NetdataRecord {
  address: Address;
  /** Of a Netdata that we started. In the file, its key is `birth`. */
  instanceId?: string;
  shortLink?: string;
}

/** The id by which a parent knows this machine, once our Netdata has run. */
export const readMachineId = (home: Home): string | undefined =>
  tryReadText(join(home.netdataInstance, 'lib/registry/netdata.public.unique.id'))?.trim();

export function writeRecord(home: Home, { instanceId, ...record }: NetdataRecord): void {
  try {
    writeAtomically(home.netdataRecord, JSON.stringify({ v: 1, ...record, birth: instanceId }));
  } catch {
    // A full disk must not stop the light.
  }
}

export function readRecord(home: Home): NetdataRecord | undefined {
  const record = tryReadJson(home.netdataRecord) as (NetdataRecord & { v: unknown; birth?: string }) | undefined;
  if (record?.v !== 1) return undefined;
  const { birth, ...rest } = record;
  return { ...rest, instanceId: birth };
}

export function removeRecord(home: Home): void {
  try {
    rmSync(home.netdataRecord, { force: true });
  } catch {
    // Each reader checks that what the record names is still there.
  }
}
