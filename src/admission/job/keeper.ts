// No process can tidy up after its own SIGKILL. So a small shell, in a session of its own, waits on a pipe from us.
// If the pipe closes, we are dead: it hands the last line that we wrote to `mac-pressure run --reap`.
import { spawn } from 'node:child_process';
import type { Target } from '../../process/end/verify.ts';
import { installedPath } from '../../store/installation.ts';
import type { JobGroup } from './membership.ts';

const SCRIPT = `while read -r line; do last=$line; done; printf '%s' "$last" | "$1" "$2" run --reap`;

export interface Will {
  /** A job of `batch`, which ends with it. A job of `run` goes on. */
  group?: JobGroup;
  /** Those that we paused, and that must not stay so. */
  paused: Target[];
}

export interface Keeper {
  entrust(will: Will): void;
  dismiss(): Promise<void>;
}

export function startKeeper(): Keeper {
  const args = ['-c', SCRIPT, 'mac-pressure-keeper', process.execPath, installedPath('dist/main.js')];
  const child = spawn('/bin/sh', args, { detached: true, cwd: '/', env: {}, stdio: ['pipe', 'ignore', 'ignore'] });
  // Without its keeper, the job still runs.
  const gone = new Promise<void>((resolve) => child.on('exit', () => resolve()).on('error', () => resolve()));
  child.stdin?.on('error', () => undefined);
  let lastLine = '';
  return {
    entrust(will) {
      const line = `${JSON.stringify(will)}\n`;
      if (line !== lastLine) child.stdin?.write(line);
      lastLine = line;
    },
    dismiss() {
      if (child.pid) child.kill('SIGKILL');
      return gone;
    },
  };
}
