import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Alarm } from '../../core/alarm.ts';
import { EXIT } from '../../core/errors.ts';
import { formatDuration, plural, SECOND_MS } from '../../core/units.ts';
import { ENDING_SIGNALS } from '../../process/types.ts';
import type { Config } from '../../store/config/schema.ts';
import { tryList } from '../../store/files.ts';
import { touchHeartbeat } from '../../store/heartbeat.ts';
import type { Home } from '../../store/home.ts';
import { lockOrRefuse } from '../../store/lock.ts';
import type { Room } from '../conditions.ts';
import { nextJobLookMs } from '../job/floor.ts';
import { isInsideJob } from '../job/marker.ts';
import { listenFor, restoreIgnoredSignals, suspend } from '../job/own-signals.ts';
import { GRACE_MS } from '../job/reap.ts';
import { readSample } from '../job/watchdog.ts';
import { privateLedger, sharedLedger } from '../ledger.ts';
import { startAttempt } from './attempt.ts';
import { Batch } from './batch.ts';
import type { BatchJob } from './batch-file.ts';
import { openProgress } from './progress.ts';
import type { BatchPolicy } from './ramp.ts';
import { describeResume, refuseIfVariablesChanged } from './resume.ts';

/** What the live meter shows. */
export interface MeterView {
  batch: Pick<Batch, 'entries' | 'running' | 'hold' | 'count'>;
  room?: Room;
  policy: BatchPolicy;
  now: number;
}

export interface Display {
  /** A line that stays. */
  say(text: string): void;
  show(view: MeterView): void;
  /** Takes the meter off the screen. */
  clear(): void;
}

export interface BatchRequest {
  file: string;
  jobs: BatchJob[];
  isFresh: boolean;
  /** Runs half-done jobs again. */
  rerun?: boolean;
  /** Skips jobs that were done with other variables. */
  resume?: boolean;
  /** Gives up after holding this long with nothing running. */
  timeoutMs?: number;
  display: Display;
}

export type BatchResult = { code: number } | { signal: NodeJS.Signals };

const whenHeld = (pid: number | string): string => `another batch is running (process ${pid}); wait for it, or quit it`;

/** Ticks until the batch has ended, or until something cuts it short, which is returned. */
async function drive(
  batch: Batch,
  home: Home,
  config: Config,
  request: BatchRequest,
): Promise<BatchResult | undefined> {
  const { display, timeoutMs = Number.POSITIVE_INFINITY } = request;
  let signal: NodeJS.Signals | undefined;
  let isSuspending = false;
  const alarm = new Alarm();
  const stopListening = listenFor([...ENDING_SIGNALS, 'SIGTSTP'], (name) => {
    const goesOn = name === 'SIGHUP' && !signal && (batch.isClosing || batch.hangUp());
    if (name === 'SIGTSTP') isSuspending = true;
    else if (!goesOn) signal ??= name;
    alarm.ring();
  });
  const awaited = new WeakSet<object>();
  let busyAt = Number.NEGATIVE_INFINITY;
  try {
    while (!signal) {
      if (isSuspending) {
        isSuspending = false;
        display.clear();
        await batch.markSuspended();
        suspend(batch.running.map((run) => run.process));
      }
      const [sample, now] = [readSample(home), performance.now()];
      await batch.tick(sample, now);
      if (batch.isClosing && batch.running.length === 0) return { signal: 'SIGHUP' };
      if (batch.count('pending') + batch.count('running') === 0) return undefined;
      display.show({ batch, room: sample.conditions.room, policy: config.batch, now });
      if (batch.hold) touchHeartbeat(process.env);
      if (batch.running.length > 0) busyAt = now;
      else if (batch.hold && now - Math.max(busyAt, batch.hold.since) >= timeoutMs) {
        display.say(`giving up after holding for ${formatDuration(timeoutMs)}: ${batch.hold.text}`);
        return { code: EXIT.notAdmitted };
      }
      for (const run of batch.running.filter((it) => !awaited.has(it))) {
        awaited.add(run);
        void run.process.ended.then(() => alarm.ring());
      }
      const waitMs = batch.running.length > 0 ? nextJobLookMs(sample.conditions, config.run) : config.run.watchEvery;
      await alarm.sleep(waitMs);
    }
    return { signal };
  } finally {
    // A further signal then ends us, and each job's reaper ends it. Not at once: npm repeats the signal that we got.
    const impatience = setTimeout(() => {
      stopListening();
      display.say('waiting for jobs to tidy up; interrupt again to end them now');
    }, SECOND_MS);
    await batch.quit(performance.now(), signal);
    clearTimeout(impatience);
    stopListening();
  }
}

export function countsText(batch: MeterView['batch']): string {
  return (['done', 'failed', 'half-done', 'running', 'pending'] as const)
    .filter((state) => state === 'done' || batch.count(state) > 0)
    .map((state) => `${batch.count(state)} ${state}`)
    .join(', ');
}

/** Exits 0 when every job has succeeded, and 1 when any has failed. */
export async function runBatch(home: Home, config: Config, request: BatchRequest): Promise<BatchResult> {
  const { file, jobs, isFresh, rerun, display } = request;
  restoreIgnoredSignals();
  const wasLeftLocked = tryList(home.batchLock).length > 0;
  const lock = lockOrRefuse(home, home.batchLock, whenHeld);
  try {
    // A batch that was killed has jobs that still tidy up, which would undo the work of a second copy.
    if (wasLeftLocked) await sleep(2 * GRACE_MS);
    const progress = openProgress(home, file, jobs, isFresh);
    if (!request.resume) refuseIfVariablesChanged(jobs, progress);
    const transact = isInsideJob(home, process.env) ? privateLedger() : sharedLedger(home);
    const batch = new Batch(jobs, { home, config, progress, rerun, transact, start: startAttempt, say: display.say });
    display.say(`${plural(jobs.length, 'job')}; output in ${dirname(progress.logPath(0))}`);
    for (const line of describeResume(jobs, progress, Date.now(), rerun)) display.say(`resuming: this run ${line}`);

    const cutShort = await drive(batch, home, config, request);
    const isComplete = batch.count('done') === jobs.length;
    if (isComplete) progress.forget();
    display.say(countsText(batch));
    const advice = isComplete ? [] : describeResume(jobs, progress, Date.now(), rerun);
    const next = isFresh ? 'the same command without --fresh' : 'the same command';
    for (const line of advice) display.say(`${next} ${line}`);
    return cutShort ?? { code: isComplete ? 0 : 1 };
  } finally {
    lock.release();
  }
}
