import { closeSync, openSync } from 'node:fs';
import { inFolderOf } from '../../host/files.ts';
import type { Home } from '../../host/home.ts';
import type { Config } from '../../model/config/schema.ts';
import { printable } from '../../model/safe-text.ts';
import type { Booking } from '../booking.ts';
import { Job, type JobExit } from '../job/job.ts';
import { type Sight, Watchdog } from '../job/watchdog.ts';
import type { BatchJob } from './batch-file.ts';

/** One run of one job of a batch. */
export interface Attempt {
  process: Pick<Job, 'ended' | 'exit' | 'stop' | 'pause' | 'resume'>;
  watchdog: { peakBytes: number; stoppedFor?: string; check(sight: Sight): Promise<void> };
}

export interface AttemptOptions {
  home: Home;
  policy: Config['run'];
  isGuess: boolean;
  logPath: string;
  say(text: string): void;
}

export function startAttempt(job: BatchJob, booking: Booking, options: AttemptOptions): Attempt {
  const { argv, cwd, prompt, maxMemoryBytes } = job;
  const log = inFolderOf(options.logPath, () => openSync(options.logPath, 'w', 0o600));
  const started = new Job({
    argv,
    cwd,
    marker: booking.lease.id,
    env: { ...process.env, MAC_PRESSURE_MODE: 'autonomous' },
    stdio: [prompt === undefined ? 'ignore' : 'pipe', log, log],
    input: prompt,
  });
  closeSync(log);
  return { process: started, watchdog: new Watchdog(started, booking, { ...options, maxMemoryBytes }) };
}

export function describeFailure({ code, signal, startError }: JobExit, { argv: [program = ''] }: BatchJob): string {
  if (startError) return `${printable(program)} could not be started (${startError})`;
  return signal ? `killed by ${signal}` : `exit ${code}`;
}
