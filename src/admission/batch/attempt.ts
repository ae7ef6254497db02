import { closeSync } from 'node:fs';
import { printable } from '../../core/safe-text.ts';
import { processTable } from '../../process/table.ts';
import { callerEnvironment } from '../caller-environment.ts';
import { Watchdog, type WatchOptions } from '../job/watchdog.ts';
import type { LeaseHandle } from '../lease-handle.ts';
import type { BatchJob } from './batch-file.ts';
import { withFittingShell } from './job-command.ts';
import { type JobLog, openJobLog } from './job-log.ts';
import { Job, type JobExit } from './job-process.ts';
import { reopensOutput } from './job-scripts.ts';
import { type KillWatch, watchForKills } from './kills.ts';
import { withRawVariables } from './raw-variables.ts';

/** One run of one job of a batch. */
export interface Attempt {
  process: Pick<Job, 'ended' | 'exit' | 'interrupt' | 'leftRunning' | 'outlivesHangup' | 'stop' | 'pause' | 'resume'>;
  watchdog: Pick<Watchdog, 'peakBytes' | 'stoppedFor' | 'check'>;
  kills: KillWatch;
  log: Pick<JobLog, 'isWhole'>;
}

type AttemptOptions = Pick<WatchOptions, 'home' | 'policy' | 'isGuess' | 'say'> & { logPath: string };

/** Throws when the log cannot be opened. */
export function startAttempt(job: BatchJob, handle: LeaseHandle, options: AttemptOptions): Attempt {
  const { argv, cwd, pwd, prompt, maxMemoryBytes } = job;
  const log = openJobLog(options.logPath, process.platform === 'linux' && reopensOutput(argv, cwd));
  const env = { ...callerEnvironment(), MAC_PRESSURE_MODE: 'autonomous' };
  const start = withRawVariables({ argv: withFittingShell(job), env }, processTable.readEnvironment(process.pid));
  const kills = watchForKills(options.home);
  const spec = { ...start, home: options.home, cwd, pwd, marker: handle.lease.id, input: prompt };
  const started = new Job({ ...spec, output: log.descriptor, onLook: kills.see });
  closeSync(log.descriptor);
  if (started.group.leader) kills.see([started.group.leader.pid]);
  const watchdog = new Watchdog(started, handle, { ...options, maxMemoryBytes, mayPause: true });
  return { process: started, watchdog, kills, log };
}

export function describeFailure({ code, signal, startError }: JobExit, { argv: [program = ''] }: BatchJob): string {
  if (startError) return `${printable(program)} could not be started (${startError})`;
  return signal ? `killed by ${signal}` : `exit ${code}`;
}
