// A machine of growing commands, in steps of 5 ms, under the brake's own rules and pace. All sizes are in MiB.
import { msUntilFloor } from '../../src/admission/job/floor.ts';
import { BrakeRules } from '../../src/brake/rules.ts';
import { MiB } from '../../src/core/units.ts';
import { Pace } from '../../src/protect/pause/pace.ts';

const STEP_MS = 5;
const PATIENCE = { endAfterMs: 20_000, othersMs: 120_000, leastEndedBytes: 0 };

/**
 * A job starts `at` seconds in, takes `rate` MiB a second up to `peak`, and exits after `holds` more seconds of running.
 * `shown` multiplies the size that the table gives for it. An `outsider` is no agent's. One that is ended keeps
 * its memory for `diesMs`.
 */
export function play(ram, specs, { seconds = 300, latencyMs = 30, patience = {} } = {}) {
  const floorBytes = MiB * Math.min(1024, Math.max(128, ram / 20));
  const jobs = specs.map((spec, n) => ({
    key: `${n}`,
    at: 0,
    peak: Infinity,
    holds: 5,
    size: 0,
    heldS: 0,
    shown: 1,
    orders: [],
    ...spec,
  }));
  const [rules, pace] = [new BrakeRules(), new Pace()];
  const result = { jobs, leastLeft: ram, looks: 0, scans: 0 };
  let now = 0;
  const living = () => jobs.filter(({ at, fate }) => at * 1000 <= now && !fate);
  const dying = () => jobs.filter(({ goneAtMs }) => goneAtMs > now);
  const left = () => ram - [...living(), ...dying()].reduce((sum, { size }) => sum + size, 0);

  function pass(ms) {
    for (const until = now + ms; now < until; now += STEP_MS) {
      for (const job of living().filter(({ isPaused }) => !isPaused)) {
        job.size = Math.min(job.peak, job.size + (job.rate * STEP_MS) / 1000);
        if (job.size === job.peak) job.heldS += STEP_MS / 1000;
        if (job.heldS >= job.holds) job.fate = 'finished';
      }
      if (left() * MiB < floorBytes) result.atFloorMs ??= now;
      result.leastLeft = Math.min(result.leastLeft, left());
    }
  }

  function carryOut({ action, key, ms }) {
    const job = jobs[key];
    job.orders.push(action);
    if (action === 'pause') job.pausedAtMs ??= now;
    if (action === 'end') Object.assign(job, { fate: 'ended', goneAtMs: now + (job.diesMs ?? 0) });
    job.isPaused = action === 'pause' || action === 'call-person';
    if (action !== 'slice') return;
    pass(ms + latencyMs);
    job.isPaused = true;
  }

  while (now < seconds * 1000) {
    const moment = () => ({ at: now, leftBytes: left() * MiB, floorBytes });
    const room = { ramBytes: ram * MiB, left: { ramBytes: left() * MiB, swapBytes: 0 } };
    result.looks++;
    if (
      pace.isScanDue(
        moment(),
        living().some(({ isPaused }) => isPaused),
      )
    ) {
      result.scans++;
      pass(latencyMs);
      const commands = living()
        .filter(({ outsider }) => !outsider)
        .map(({ key, size, shown, at, isEndable = true }) => ({
          key,
          bytes: size * shown * MiB,
          startedAt: at * 1000,
          isEndable,
        }));
      rules.decide(moment(), commands, { ...PATIENCE, ...patience, isEnding: dying().length > 0 }).forEach(carryOut);
    }
    pass(Math.min(2500, pace.nextLookMs(msUntilFloor({ verdict: { light: 'GREEN' }, room }, floorBytes))));
  }
  return { ...result, fates: jobs.map(({ fate, isPaused }) => fate ?? (isPaused ? 'paused' : 'running')) };
}

/** The person's program, which takes its memory at the start and keeps it. */
export const app = (peak, more = {}) => ({ outsider: true, rate: 1e6, peak, holds: Infinity, ...more });
