// Tells `dashboard` and `--fleet` where the monitor's Netdata answers, and the next monitor what a killed one left behind.
import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { attempt } from '../core/errors.ts';
import type { Home } from '../store/home.ts';
import { addressSchema } from '../store/http.ts';
import { stateFile } from '../store/state-file.ts';

const recordSchema = z.object({
  address: addressSchema,
  /** The instance id of a Netdata that we started. */
  birth: z.optional(z.string()),
  shortLink: z.optional(z.string()),
});
const recordFile = stateFile(recordSchema);

type NetdataRecord = Omit<z.output<typeof recordSchema>, 'birth'> & { instanceId?: string };

/** Never throws: a full disk must not stop the light. */
export function writeNetdataRecord(home: Home, { instanceId, ...record }: NetdataRecord): void {
  recordFile.tryWrite(home.netdataRecord, { ...record, birth: instanceId });
}

export function readNetdataRecord(home: Home): NetdataRecord | undefined {
  const stored = recordFile.read(home.netdataRecord);
  return stored && { address: stored.address, instanceId: stored.birth, shortLink: stored.shortLink };
}

export function removeNetdataRecord(home: Home): void {
  // It may stay: each reader checks that what the record names is still there.
  attempt(() => rmSync(home.netdataRecord, { force: true }));
}
