// What the watcher of a `run` does. Apart from watcher.ts, so that no command waits for all of this to load.

import { closeSync, existsSync } from 'node:fs';
import { Alarm } from '../../core/alarm.ts';
import { tryLook } from '../../core/errors.ts';
import { SECOND_MS } from '../../core/units.ts';
import { nextJobLookMs } from '../job/floor.ts';
import { JobTree } from '../job/job-tree.ts';
import { readSample, Watchdog } from '../job/watchdog.ts';
import { LeaseHandle } from '../lease-handle.ts';
import { privateLedger, readLeases, sharedLedger } from '../ledger.ts';
import { learnPeak, WHOLE_RUN_MS } from '../peaks.ts';
import { CALLER_STDERR, say } from './streams.ts';
import { isSurelyGone, type WatchedRun, whenEnded } from './watcher.ts';

/** Looks start this soon and slow down to `run.watchEvery`, so that a short job's peak is learned too. */
const FIRST_LOOK_MS = 100;
const LOOK_BACKOFF = 1.5;

export async function watchRun(run: WatchedRun): Promise<void> {
  const { home, policy, lease, estimate, isShared, maxMemoryBytes, mayPause, leader, admitter, saysNohup } = run;
  const transact = isShared ? sharedLedger(home) : privateLedger();
  let ledger = transact;
  const handle = new LeaseHandle((change, lockWaitMs) => ledger(change, lockWaitMs), lease);
  const job = new JobTree({ marker: lease.id, leader, sharedPgid: leader.pgid, admitter, saysNohup, known: [] }, home);
  let isCallerThere = true;
  const isWatched = (marker: string): boolean => !!tryLook(() => readLeases(home).some(({ id }) => id === marker));
  const watchdog = new Watchdog(job, handle, {
    home,
    // While an outer job is watched, a second signal would interrupt the tidying that its stop began.
    get policy() {
      return run.outerMarkers?.some(isWatched) ? { ...policy, stopBelow: 0 } : policy;
    },
    maxMemoryBytes,
    isGuess: estimate.isGuess,
    mayPause,
    say: (text) => isCallerThere && say(text),
  });
  const alarm = new Alarm();
  let hasEnded = false;
  whenEnded(leader.pid, () => {
    hasEnded = true;
    alarm.ring();
  });

  for (let delayMs = FIRST_LOOK_MS; !hasEnded && !isSurelyGone(leader.pid); delayMs *= LOOK_BACKOFF) {
    const sample = readSample(home);
    if (sample.table.length > 0 && !sample.table.some((row) => row.instanceId === leader.instanceId && !row.zombie))
      break;
    await watchdog.check(sample);
    await alarm.sleep(Math.min(delayMs, nextJobLookMs(sample.conditions, policy)));
  }
  isCallerThere = false;
  closeSync(CALLER_STDERR);
  await job.release();
  // The caller has moved on, and may have removed the home.
  if (isShared && existsSync(home.state)) {
    // We cannot see the exit code, so a short run may have failed early. Its peak still beats a guess.
    const mayBeWhole = estimate.isGuess || process.uptime() * SECOND_MS >= WHOLE_RUN_MS;
    const { peakBytes, stoppedFor } = watchdog;
    await learnPeak(home, transact, estimate, { peakBytes, isWhole: !stoppedFor && mayBeWhole });
    await handle.release();
  }

  // What a stop has left running may leak on. The lease has ended with its holder, so nobody waits for that.
  ledger = privateLedger();
  await job.watchLeft(async () => {
    const sample = readSample(home);
    await watchdog.check(sample);
    await alarm.sleep(nextJobLookMs(sample.conditions, policy));
  });
}
