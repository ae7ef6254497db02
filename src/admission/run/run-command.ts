import { basename } from 'node:path';
import { touchHeartbeat } from '../../host/heartbeat.ts';
import type { Home } from '../../host/home.ts';
import { ownBirth } from '../../host/process/identity.ts';
import type { Config } from '../../model/config/schema.ts';
import { codeOf, messageOf } from '../../model/errors.ts';
import { safeName } from '../../model/safe-text.ts';
import { formatDuration } from '../../model/units.ts';
import { Booking, type BookingRequest } from '../booking.ts';
import { type Hold, lightHold } from '../gate.ts';
import { estimateFor } from '../job/estimate.ts';
import { Job, type JobExit } from '../job/job.ts';
import { isInsideJob } from '../job/nesting.ts';
import { isUnderNohup, restoreNohup } from '../job/nohup.ts';
import { listenFor, suspend } from '../job/own-signals.ts';
import { readSight, Watchdog } from '../job/watchdog.ts';
import { privateLedger, sharedLedger, type Transact } from '../ledger.ts';
import { projectOf } from '../peaks.ts';
import { readConditions } from '../read-conditions.ts';
import { passSignals } from './pass-signals.ts';
import { hasTerminal, inheritedStreams, say } from './streams.ts';
import { waitForRoom } from './wait-for-room.ts';

/** Looks start this soon and slow down to `run.watchEvery`, so that a short job's peak is learned too. */
const FIRST_LOOK_MS = 100;
const LOOK_BACKOFF = 1.5;

export interface RunRequest {
  argv: string[];
  memoryBytes?: number;
  maxMemoryBytes?: number;
  timeoutMs?: number;
}

interface NotAdmitted {
  notAdmitted: string;
}

export type RunResult = (JobExit & { wasStopped: boolean }) | NotAdmitted;

interface Seat {
  booking: Booking;
  /** Left out when the job has no part in the shared ledger. */
  shared?: Transact;
}

function privateSeat(request: BookingRequest): Seat {
  const booking = new Booking(privateLedger(), request);
  booking.lease.state = 'running';
  return { booking };
}

async function passGate(
  home: Home,
  policy: Config['run'],
  request: BookingRequest,
  timeoutMs: number,
): Promise<Seat | NotAdmitted> {
  const shared = sharedLedger(home);
  let seat: Seat = { booking: new Booking(shared, request), shared };
  const ask = async (): Promise<Hold | undefined> => {
    touchHeartbeat(process.env);
    const conditions = readConditions(home);
    try {
      if (seat.shared) {
        seat.booking.lease.holder = ownBirth();
        return await seat.booking.ask(conditions, policy);
      }
    } catch (error) {
      say(`cannot take a lease in ${home.root} (${codeOf(error) ?? messageOf(error)}), so waiting on the light alone`);
      seat = privateSeat(request);
    }
    return lightHold(conditions);
  };
  const stopListening = listenFor(['SIGTSTP'], () => suspend([]));
  const hold = await waitForRoom(ask, timeoutMs, say).finally(stopListening);
  if (!hold) return seat;
  await seat.booking.release();
  return { notAdmitted: `not admitted within ${formatDuration(timeoutMs)}: ${hold.text}` };
}

async function watchToEnd(job: Job, look: () => Promise<void>, periodMs: number): Promise<JobExit> {
  for (let delayMs = FIRST_LOOK_MS; ; delayMs *= LOOK_BACKOFF) {
    const exit = await job.endedWithin(Math.min(delayMs, periodMs));
    if (exit) return exit;
    await look();
  }
}

/** A folder that was deleted under its shell has no path, and the command may not need one. */
function workingFolder(): string {
  try {
    return process.cwd();
  } catch {
    return '/';
  }
}

/** Waits for room, runs the command under the watchdog, and learns its peak. */
export async function runCommand(home: Home, policy: Config['run'], request: RunRequest): Promise<RunResult> {
  const { argv, maxMemoryBytes, timeoutMs = policy.timeout } = request;
  restoreNohup();
  const cwd = workingFolder();
  const estimate = estimateFor(home, policy, { ...request, cwd });
  const wanted: BookingRequest = {
    label: `run in ${safeName(basename(projectOf(cwd)))}`,
    expectedBytes: estimate.bytes,
    needs: { floorBytes: policy.minAvailable, maxLoadPerCore: policy.maxLoadPerCore },
  };
  const isNested = isInsideJob(home, process.env);
  const seat = isNested ? privateSeat(wanted) : await passGate(home, policy, wanted, timeoutMs);
  if ('notAdmitted' in seat) return seat;
  const { booking, shared } = seat;

  // A nested job stays in the group of the one around it, which is measured, paused and cleaned up as a whole.
  // Under `nohup` it leaves the terminal's, to which the hang-up goes.
  const sharesGroup = isNested || (hasTerminal() && !isUnderNohup());
  const stopPassing = passSignals(() => job, sharesGroup);
  const stdio = inheritedStreams(argv);
  const job: Job = new Job({ argv, marker: booking.lease.id, stdio, env: process.env, sharesGroup });
  const watchdog = new Watchdog(job, booking, { home, policy, maxMemoryBytes, isGuess: estimate.isGuess, say });
  const exit = await watchToEnd(job, () => watchdog.check(readSight(home)), policy.watchEvery);

  const wasStopped = watchdog.stoppedFor !== undefined;
  if (shared) await estimate.learn(shared, watchdog.peakBytes, exit.code === 0 && !wasStopped);
  await booking.release();
  stopPassing();
  return { ...exit, wasStopped };
}
