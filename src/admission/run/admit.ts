import { basename } from 'node:path';
import { touchHeartbeat } from '../../host/heartbeat.ts';
import type { Home } from '../../host/home.ts';
import type { Config } from '../../model/config/schema.ts';
import { codeOf, messageOf } from '../../model/errors.ts';
import { safeName } from '../../model/safe-text.ts';
import { formatDuration } from '../../model/units.ts';
import { Booking } from '../booking.ts';
import { type Hold, lightHold } from '../gate.ts';
import { type Estimate, estimateFor } from '../job/estimate.ts';
import { isInsideJob } from '../job/nesting.ts';
import type { JobLease } from '../lease.ts';
import { sharedLedger } from '../ledger.ts';
import { projectOf } from '../peaks.ts';
import { readConditions } from '../read-conditions.ts';
import { waitForRoom } from './wait-for-room.ts';

export interface RunRequest {
  argv: string[];
  memoryBytes?: number;
  maxMemoryBytes?: number;
  timeoutMs?: number;
}

/** The process that will become the command. */
export interface Applicant {
  /** Left out where a sandbox hides the process table. */
  birth?: string;
  say(text: string): unknown;
}

export interface Admission {
  lease: JobLease;
  estimate: Estimate;
  /** False for a job that has no part in the machine's ledger. */
  isShared: boolean;
}

/** A folder that was deleted under its shell has no path, and the command may not need one. */
function workingFolder(): string {
  try {
    return process.cwd();
  } catch {
    return '/';
  }
}

/** Waits for room. The lease is the applicant's, and ends with it. */
export async function admit(
  home: Home,
  policy: Config['run'],
  request: RunRequest,
  { birth, say }: Applicant,
): Promise<Admission | { notAdmitted: string }> {
  const { timeoutMs = policy.timeout } = request;
  const cwd = workingFolder();
  const estimate = estimateFor(home, policy, { ...request, cwd });
  const booking = new Booking(sharedLedger(home), {
    label: `run in ${safeName(basename(projectOf(cwd)))}`,
    holder: birth,
    expectedBytes: estimate.bytes,
    needs: { floorBytes: policy.minAvailable, maxLoadPerCore: policy.maxLoadPerCore },
  });
  const isNested = isInsideJob(home, process.env);
  let isShared = !isNested;
  const ask = async (): Promise<Hold | undefined> => {
    touchHeartbeat(process.env);
    const conditions = readConditions(home);
    try {
      if (isShared) return await booking.ask(conditions, policy);
    } catch (error) {
      say(`cannot take a lease in ${home.root} (${codeOf(error) ?? messageOf(error)}), so waiting on the light alone`);
      isShared = false;
    }
    return lightHold(conditions);
  };
  const hold = isNested ? undefined : await waitForRoom(ask, timeoutMs, say);
  if (hold) return { notAdmitted: `not admitted within ${formatDuration(timeoutMs)}: ${hold.text}` };
  return { lease: { ...booking.lease, state: 'running' }, estimate, isShared };
}
