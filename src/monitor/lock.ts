import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { oncePer } from '../core/cadence.ts';
import { attempt, badInput, codeOf, isDiskFull, refusal, UserError } from '../core/errors.ts';
import { SECOND_MS } from '../core/units.ts';
import { ownInstanceId } from '../process/identity.ts';
import { explainUnwritable, type Home } from '../store/home.ts';
import { readVerdict } from '../store/light/read-verdict.ts';
import { type Lock, pidHere, runningMonitor, tryLock } from '../store/lock.ts';

/** Keeps a home to one monitor. */
export class MonitorLock {
  private lock: Lock | undefined;
  private holderPath?: string;
  private readonly isTouchDue = oncePer(10 * SECOND_MS);

  /** Throws a refusal while another monitor runs, and bad input when the home cannot be written. */
  constructor(private readonly home: Home) {
    try {
      this.take();
    } catch (error) {
      // The light matters most on a full disk, so it goes on without the lock. `renew` takes it once there is room.
      if (isDiskFull(error)) return;
      throw explainUnwritable(error, home, (why) => badInput(`${why} Mend it, or set MAC_PRESSURE_HOME.`));
    }
  }

  /** Takes the lock again if it was lost, as with a deleted home. Throws a refusal if another monitor has it now. */
  renew(): void {
    try {
      this.holderPath ??= join(this.home.monitorLock, ownInstanceId());
      if (!this.isTouchDue(Date.now()) && existsSync(this.holderPath)) return;
      // A monitor in another container cannot see our process, and goes by the age of this file.
      const seconds = Date.now() / SECOND_MS;
      utimesSync(this.holderPath, seconds, seconds);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') this.retake();
    }
  }

  release(): void {
    // In a read-only home it stays, and the next monitor finds its holder dead.
    attempt(() => this.lock?.release());
  }

  private retake(): void {
    try {
      this.take();
    } catch (error) {
      if (error instanceof UserError) throw error;
    }
  }

  private take(): void {
    this.lock = tryLock(this.home.monitorLock);
    if (this.lock) return;
    const pid = pidHere(runningMonitor(this.home));
    const { lastLight } = readVerdict(this.home.verdict);
    const advice =
      pid && lastLight
        ? `It has stopped publishing: if that lasts, run kill -KILL ${pid} and start again.`
        : 'Run mac-pressure to see its light.';
    throw refusal(`a monitor is already running${pid ? ` (PID ${pid})` : ''}. ${advice}`);
  }
}
