// The watcher of a `run`: a process in a session of its own, so that it is no child of the command, hears none of its
// signals, and can die without harm to it.

import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../core/errors.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { isPidFree, readProcess } from '../../process/identity.ts';
import { tryLook } from '../../process/table.ts';
import type { Config } from '../../store/config/schema.ts';
import type { Home } from '../../store/home.ts';
import { installedPath } from '../../store/installation.ts';
import { JobTree } from '../job/job-tree.ts';
import { nextLookMs } from '../job/stop-rules.ts';
import { readSample, Watchdog } from '../job/watchdog.ts';
import { LeaseHandle } from '../lease-handle.ts';
import { privateLedger, sharedLedger } from '../ledger.ts';
import { learnPeak } from '../peaks.ts';
import type { Admission } from './admit.ts';
import { CALLER_STDERR, say } from './streams.ts';

/** Looks start this soon and slow down to `run.watchEvery`, so that a short job's peak is learned too. */
const FIRST_LOOK_MS = 100;
const LOOK_BACKOFF = 1.5;
/** Short, since we hold the caller's standard error open, and a reader of it waits until we close it. */
const END_POLL_MS = 50;
/** A run that lasts this long is taken to have reached its peak. */
const WHOLE_RUN_SECONDS = 10;

interface WatchedRun extends Admission {
  home: Home;
  policy: Config['run'];
  maxMemoryBytes?: number;
  mayPause: boolean;
  leader: ProcessFacts;
  /** The instance id of the process that admitted it. */
  admitter: string;
}

function hasEnded(pid: number): boolean {
  if (isPidFree(pid)) return true;
  // On macOS, telling a zombie would start `ps` at every poll.
  return process.platform !== 'darwin' && tryLook(() => readProcess(pid))?.zombie === true;
}

/** Polls a process that is not our child. The polling does not keep us alive. */
export function whenEnded(pid: number, then: () => void): void {
  const isParent = pid === process.ppid;
  const timer = setInterval(() => {
    if (isParent ? pid === process.ppid : !hasEnded(pid)) return;
    clearInterval(timer);
    then();
  }, END_POLL_MS).unref();
}

export function startWatcher(run: WatchedRun): void {
  // The watcher must not keep the caller's descriptors open, such as the lock of `flock 200`. Node passes high ones
  // on unless others take their places, so each gets /dev/null.
  const open = (tryLook(() => readdirSync('/dev/fd')) ?? []).map(Number);
  const nothing = openSync('/dev/null', 'r');
  const stdio = Array.from({ length: Math.max(CALLER_STDERR, ...open) + 1 }, (_, fd) => {
    if (fd === CALLER_STDERR) return fd;
    return fd > CALLER_STDERR && open.includes(fd) ? nothing : 'ignore';
  });
  const env = { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, MAC_PRESSURE_WATCH: JSON.stringify(run) };
  // Not execa: every `run` would wait for it to load, which takes half as long as starting Node.
  spawn(process.execPath, [installedPath('dist/run-watcher.cjs')], { detached: true, cwd: '/', env, stdio })
    .on('error', (error) => say(`the command is not watched (${codeOf(error)})`))
    .unref();
}

export async function watchRun(run: WatchedRun): Promise<void> {
  const { home, policy, lease, estimate, isShared, maxMemoryBytes, mayPause, leader } = run;
  const transact = isShared ? sharedLedger(home) : privateLedger();
  const handle = new LeaseHandle(transact, lease);
  const job = new JobTree({ marker: lease.id, leader, sharedPgid: leader.pgid, admitter: run.admitter, known: [] });
  const watchdog = new Watchdog(job, handle, {
    home,
    policy,
    maxMemoryBytes,
    isGuess: estimate.isGuess,
    mayPause,
    say,
  });
  const ended = new AbortController();
  whenEnded(leader.pid, () => ended.abort());

  for (let delayMs = FIRST_LOOK_MS; !ended.signal.aborted && !hasEnded(leader.pid); delayMs *= LOOK_BACKOFF) {
    const sample = readSample(home);
    if (sample.table.length > 0 && !sample.table.some((row) => row.instanceId === leader.instanceId && !row.zombie))
      break;
    await watchdog.check(sample);
    const waitMs = Math.min(delayMs, nextLookMs(sample.conditions, policy));
    await sleep(waitMs, undefined, { signal: ended.signal }).catch(() => undefined);
  }
  closeSync(CALLER_STDERR);
  await job.release();
  // The caller has moved on, and may have removed the home.
  if (!isShared || !existsSync(home.state)) return;
  // We cannot see the exit code, so a short run may have failed early. Its peak still beats a guess.
  const mayBeWhole = estimate.isGuess || process.uptime() >= WHOLE_RUN_SECONDS;
  const { peakBytes, stoppedFor } = watchdog;
  await learnPeak(home, transact, estimate, { peakBytes, isWhole: peakBytes > 0 && !stoppedFor && mayBeWhole });
  await handle.release();
}
