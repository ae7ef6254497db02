/** Starting is slow on a machine in trouble. */
const START_PATIENCE_MS = 45_000;
const FAULT_PATIENCE_MS = 10_000;
/** Netdata restarts a plugin that exited within a second or two, but never one that was killed. */
const PLUGIN_PATIENCE_MS = 4000;
const MAX_BACKOFF_MS = 300_000;
/** A longer step between two looks means that we were stopped or asleep, which is not Netdata's fault. */
const MAX_STEP_MS = 6000;

interface Health {
  hasEnded: boolean;
  hasPlugin: boolean;
  /** Its last answer was good. */
  isHealthy: boolean;
  /** There is a notice about it. */
  hasFault: boolean;
}

/** Says when the private Netdata should be replaced. */
export class RestartPolicy {
  /** Runs in a row that ended without one good answer. */
  private failedStarts = 0;
  private hasWorked = false;
  private troubleMs = 0;
  private lookedAt?: number;

  wantsRestart(health: Health, nowMs: number): boolean {
    const stepMs = Math.min(nowMs - (this.lookedAt ?? nowMs), MAX_STEP_MS);
    const isTroubled = health.hasEnded || health.hasFault || !health.hasPlugin;
    this.lookedAt = isTroubled ? nowMs : undefined;
    if (!isTroubled) {
      this.troubleMs = 0;
      if (health.isHealthy) this.worked();
      return false;
    }
    this.troubleMs += stepMs;
    if (this.troubleMs < this.patienceMs(health)) return false;
    if (!this.hasWorked) this.failedStarts++;
    return true;
  }

  restarted(): void {
    this.hasWorked = false;
    this.troubleMs = 0;
    this.lookedAt = undefined;
  }

  private worked(): void {
    this.hasWorked = true;
    this.failedStarts = 0;
  }

  private patienceMs({ hasEnded, hasPlugin }: Health): number {
    if (hasEnded) return Math.min(this.failedStarts ** 2 * 1000, MAX_BACKOFF_MS);
    if (!this.hasWorked) return START_PATIENCE_MS;
    return hasPlugin ? FAULT_PATIENCE_MS : PLUGIN_PATIENCE_MS;
  }
}
