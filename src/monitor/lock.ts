import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { badInput, codeOf, messageOf, refusal, UserError } from '../core/errors.ts';
import { SECOND_MS } from '../core/units.ts';
import { ownInstanceId } from '../process/identity.ts';
import type { Home } from '../store/home.ts';
import { readVerdict } from '../store/light/read-verdict.ts';
import type { Lock } from '../store/lock.ts';
import { runningMonitor, tryLock } from '../store/lock.ts';

const NO_SPACE = ['ENOSPC', 'EDQUOT'];

/** Being the one monitor of a home. */
export class Tenancy {
  private readonly home: Home;
  private lock: Lock | undefined;
  private markPath: string | undefined;

  /** Throws a refusal while another monitor runs, and bad input when the home cannot be written. */
  constructor(home: Home) {
    this.home = home;
    try {
      this.take();
    } catch (error) {
      if (error instanceof UserError) throw error;
      // A full disk is when the light matters. `renew` takes the lock once there is room.
      if (NO_SPACE.includes(`${codeOf(error)}`)) return;
      throw badInput(`${home.root} cannot be written (${messageOf(error)}). Mend it, or set MAC_PRESSURE_HOME.`);
    }
  }

  /** Returns whether the lock had been lost, as with a deleted home. Throws a refusal if another monitor has it now. */
  renew(): boolean {
    try {
      // Its age is all that a monitor in another container can go by.
      const seconds = Date.now() / SECOND_MS;
      this.markPath ??= join(this.home.monitorLock, ownInstanceId());
      utimesSync(this.markPath, seconds, seconds);
      return false;
    } catch (error) {
      return codeOf(error) === 'ENOENT' && this.retake();
    }
  }

  release(): void {
    try {
      this.lock?.release();
    } catch {
      // In a read-only home it stays, and the next monitor finds its holder dead.
    }
  }

  private retake(): boolean {
    try {
      this.take();
      return true;
    } catch (error) {
      if (error instanceof UserError) throw error;
      return false;
    }
  }

  private take(): void {
    this.lock = tryLock(this.home.monitorLock);
    if (this.lock) return;
    const pid = runningMonitor(this.home)?.pid;
    const { lastLight } = readVerdict(this.home.verdict);
    const advice =
      pid && lastLight
        ? `It has stopped publishing: if that lasts, run kill -KILL ${pid} and start again.`
        : 'Run mac-pressure to see its light.';
    throw refusal(`a monitor is already running${pid ? ` (PID ${pid})` : ''}. ${advice}`);
  }
}
