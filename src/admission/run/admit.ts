// Takes a lease for one `run`, and asks or waits until there is room for it.

import { basename } from 'node:path';
import { causeOf, tryLook } from '../../core/errors.ts';
import { quoteName } from '../../core/safe-text.ts';
import { formatDuration } from '../../core/units.ts';
import { pidOfInstance } from '../../process/facts.ts';
import { stagesAround } from '../../process/pipes.ts';
import { processTable } from '../../process/table.ts';
import type { Config } from '../../store/config/schema.ts';
import { touchHeartbeat } from '../../store/heartbeat.ts';
import type { Home } from '../../store/home.ts';
import { readConditions } from '../conditions.ts';
import { type Hold, lightHold } from '../gate.ts';
import { isInsideJob, markersIn } from '../job/marker.ts';
import { isJob, type JobLease, needsOf } from '../lease.ts';
import { LeaseHandle } from '../lease-handle.ts';
import { readLeases, sharedLedger } from '../ledger.ts';
import { type Estimate, estimateFor, projectRootOf } from '../peaks.ts';
import { waitForRoom } from './wait-for-room.ts';

export interface RunRequest {
  argv: string[];
  memoryBytes?: number;
  maxMemoryBytes?: number;
  timeoutMs?: number;
}

/** The process that will become the command. */
interface Applicant {
  /** Left out where a sandbox hides the process table. */
  instanceId?: string;
  /** False: it only asks once. */
  waits: boolean;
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
  return tryLook(() => process.cwd()) ?? '/';
}

/**
 * The launcher starts us once to ask and again to wait, and keeps its place in the queue through this lease. A lease
 * that its environment names is not it: that belongs to an enclosing `run`.
 */
function earlierLease(home: Home, instanceId: string | undefined): JobLease | undefined {
  const jobs = instanceId ? readLeases(home).filter(isJob) : [];
  return jobs.find(({ holder, id }) => holder === instanceId && !markersIn(process.env).includes(id));
}

/** The lease is held by the applicant's process, and lapses when that ends. */
export async function admit(
  home: Home,
  policy: Config['run'],
  request: RunRequest,
  { instanceId, waits, say }: Applicant,
): Promise<Admission | { notAdmitted: string }> {
  const { timeoutMs = policy.timeout } = request;
  const cwd = workingFolder();
  const estimate = estimateFor(home, policy, { ...request, cwd });
  const earlier = earlierLease(home, instanceId);
  const handle = new LeaseHandle(sharedLedger(home), {
    label: `run in ${quoteName(basename(projectRootOf(cwd)))}`,
    holder: instanceId,
    expectedBytes: estimate.bytes,
    needs: needsOf(policy),
    ...earlier,
  });
  const isNested = !earlier && isInsideJob(home, process.env);
  let isShared = !isNested;
  // The stages of a pipeline wait for each other, so one that queued behind another would wait for ever.
  const findStages = (): number[] => stagesAround(pidOfInstance(instanceId) ?? 0, processTable.listPipeEnds());
  const stages = waits && instanceId ? tryLook(findStages) : [];
  const ask = async (): Promise<Hold | undefined> => {
    touchHeartbeat(process.env);
    const conditions = readConditions(home);
    try {
      if (isShared) return await handle.ask(conditions, policy, stages);
    } catch (error) {
      const cause = causeOf(error);
      if (!waits) await say(`cannot take a lease in ${home.root} (${cause}), so waiting on the light alone`);
      isShared = false;
    }
    return lightHold(conditions);
  };
  const isAdmitted = isNested || handle.lease.state === 'running';
  const hold = isAdmitted ? undefined : await waitForRoom(ask, waits ? timeoutMs : 0, say);
  if (hold) return { notAdmitted: `not admitted within ${formatDuration(timeoutMs)}: ${hold.text}` };
  return { lease: { ...handle.lease, state: 'running' }, estimate, isShared };
}
