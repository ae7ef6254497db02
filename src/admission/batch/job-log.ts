// Where a job's output goes. Linux opens /dev/stderr anew, so `echo x >/dev/stderr` would empty a log that the job holds
// itself. Such a job gets a pipe, which a small shell copies to the log for as long as anything can write to it.
// Any other keeps the file: Node makes a pipe non-blocking for all its writers, whose writes then fail when it is full.

import { execFileSync, spawn } from 'node:child_process';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { waitAtMost } from '../../core/cadence.ts';
import { tryLook } from '../../core/errors.ts';
import { draftOf } from '../../store/files.ts';
import { openNewLog } from '../../store/log-file.ts';

/** What a job leaves in the background can keep the pipe open for ever. */
const DRAIN_MS = 200;

// It leaves our tree and outlasts TERM, since its writers would die with it. It reports each failed write on descriptor 3.
// Perl, if there is one, makes the pipe as large as Linux allows, so that it is seldom full.
const COPIER = `trap '' HUP INT QUIT TERM PIPE
perl -e 'fcntl STDIN, 1031, 1 << 20'
exec 4<&0
until cat; do echo >&3; sleep 0.1; done <&4 &`;

export interface JobLog {
  /** For both of the job's streams. The caller closes it once the job has it. */
  descriptor: number;
  /** Call it when the job has ended. Waits for its last output, and tells whether all of it could be written. */
  isWhole(): Promise<boolean>;
}

/** Node's own pipes are sockets, which /dev/stderr cannot open. */
function openPipe(path: string, env: NodeJS.ProcessEnv): [reader: number, writer: number] {
  try {
    execFileSync('mkfifo', ['-m', '600', path], { env, stdio: 'ignore' });
    // Either end alone would wait for the other.
    const both = openSync(path, constants.O_RDWR);
    const ends: [number, number] = [openSync(path, constants.O_RDONLY), openSync(path, constants.O_WRONLY)];
    closeSync(both);
    return ends;
  } finally {
    rmSync(path, { force: true });
  }
}

function copyInto(file: number, path: string): JobLog | undefined {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const [reader, writer] = openPipe(draftOf(path), env);
  const copier = spawn('/bin/sh', ['-c', COPIER, 'mac-pressure-log'], {
    env,
    cwd: '/',
    detached: true,
    stdio: [reader, file, 'ignore', 'pipe'],
  });
  copier.on('error', () => undefined);
  closeSync(reader);
  if (copier.pid === undefined) return void closeSync(writer);
  let isWhole = true;
  const reports = (copier.stdio[3] as Socket).on('error', () => undefined).unref();
  reports.on('data', () => {
    isWhole = false;
  });
  const ended = new Promise((resolve) => reports.once('close', resolve));
  return { descriptor: writer, isWhole: () => waitAtMost(DRAIN_MS, ended).then(() => isWhole) };
}

/** `mayReopen`: the job may open its streams by name. Throws when the log cannot be opened. */
export function openJobLog(path: string, mayReopen: boolean): JobLog {
  const file = openNewLog(path);
  const piped = mayReopen ? tryLook(() => copyInto(file, path)) : undefined;
  if (piped) closeSync(file);
  return piped ?? { descriptor: file, isWhole: async () => true };
}
