// If we are killed, a shell hands the last line that we sent it to `mac-pressure run --reap`.
import { DeadManSwitch } from '../../process/dead-man-switch.ts';
import type { Target } from '../../process/end/verify.ts';
import { installedPath } from '../../store/installation.ts';
import type { JobGroup } from './membership.ts';

export interface Will {
  /** A job of `batch`, which ends with it. A job of `run` goes on. */
  group?: JobGroup;
  /** Those that we paused, and that must not stay so. */
  paused: Target[];
}

export class Keeper {
  private readonly shell = new DeadManSwitch({
    name: 'mac-pressure-keeper',
    action: `printf '%s' "$last" | "$NODE" "$MAIN" run --reap`,
    env: { NODE: process.execPath, MAIN: installedPath('dist/main.js') },
    cwd: '/',
  });

  entrust(will: Will): void {
    this.shell.send(JSON.stringify(will));
  }

  dismiss(): Promise<void> {
    return this.shell.disarm();
  }
}
