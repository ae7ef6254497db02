// The watcher of a `run`: a process in a session of its own, so that it is no child of the command, hears none of its
// signals, and can die without harm to it.

import { spawn } from 'node:child_process';
import { openSync } from 'node:fs';
import { codeOf, tryLook } from '../../core/errors.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { isPidFree, readProcess } from '../../process/identity.ts';
import type { Config } from '../../store/config/schema.ts';
import { tryList } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import { installedPath } from '../../store/installation.ts';
import type { Admission } from './admit.ts';
import { CALLER_STDERR, say } from './streams.ts';

/** Short, since we hold the caller's standard error open, and a reader of it waits until we close it. */
const END_POLL_MS = 50;

export interface WatchedRun extends Admission {
  home: Home;
  policy: Config['run'];
  maxMemoryBytes?: number;
  mayPause: boolean;
  leader: ProcessFacts;
  /** The instance id of the process that admitted it. */
  admitter: string;
  saysNohup: boolean;
  /** The lease ids of the jobs that it runs inside. */
  outerMarkers?: string[];
}

/** Cheap enough to poll, unlike `lifeOf`. So it misses a reused PID, and on macOS a zombie, which only `ps` can tell. */
export function isSurelyGone(pid: number): boolean {
  if (isPidFree(pid)) return true;
  return process.platform !== 'darwin' && tryLook(() => readProcess(pid))?.zombie === true;
}

/** Polls a process that is not our child. The polling does not keep us alive. */
export function whenEnded(pid: number, then: () => void): void {
  const isParent = pid === process.ppid;
  const timer = setInterval(() => {
    if (isParent ? pid === process.ppid : !isSurelyGone(pid)) return;
    clearInterval(timer);
    then();
  }, END_POLL_MS).unref();
}

export function startWatcher(run: WatchedRun): void {
  // The watcher must not keep the caller's descriptors open, such as the lock of `flock 200`. Node passes high ones
  // on unless others take their places, so each gets /dev/null.
  const open = tryList('/dev/fd').map(Number);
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
