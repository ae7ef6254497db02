import { existsSync } from 'node:fs';
import { messageOf } from '../core/errors.ts';
import { offVerdict, START } from '../store/light/read-verdict.ts';
import { Announcer } from './announcer.ts';
import { Tenancy } from './lock.ts';
import { Shift, type ShiftOptions } from './loop.ts';
import { AlarmClock } from './sleep.ts';
import { TICK_MS } from './snapshot-source.ts';

export interface MonitorOptions extends Omit<ShiftOptions, 'publish' | 'onChange'> {
  stop: AbortSignal;
}

function keepTenancy(tenancy: Tenancy, clock: AlarmClock, announcer: Announcer): void {
  try {
    if (tenancy.renew()) clock.rewatch();
  } catch (error) {
    // The published files are the other monitor's now.
    announcer.close();
    throw error;
  }
}

/** Runs until `stop`. Throws a refusal while another monitor has this home. */
export async function runMonitor({ stop, ...options }: MonitorOptions): Promise<void> {
  const { home, log } = options;
  const tenancy = new Tenancy(home);
  const clock = new AlarmClock(home.root, stop);
  const announcer = new Announcer(home, log);
  stop.addEventListener('abort', () => announcer.close({ cause: 'the monitor was stopped', mend: START }));
  log(`Monitor started, PID ${process.pid}. Run mac-pressure to see the light.`);

  const publish: ShiftOptions['publish'] = (verdict) => announcer.announce(verdict);
  let shift: Shift | undefined;
  let tickDueMs = 0;
  try {
    while (!stop.aborted) {
      keepTenancy(tenancy, clock, announcer);
      const nowMs = performance.now();
      // Timers fire up to a millisecond early.
      const isTick = nowMs >= tickDueMs - 1;
      if (isTick) tickDueMs = (nowMs - tickDueMs < TICK_MS / 2 ? tickDueMs : nowMs) + TICK_MS;
      if (existsSync(home.off)) {
        publish(offVerdict(Date.now()));
        await shift?.end(true);
        shift = undefined;
      } else {
        if (!shift) {
          shift = await Shift.begin({ ...options, publish, onChange: () => clock.wake() });
          tickDueMs = performance.now() + TICK_MS;
        }
        await shift.turn(isTick);
      }
      await clock.sleep(tickDueMs - performance.now());
    }
  } catch (error) {
    announcer.close({ cause: `the monitor gave up: ${messageOf(error)}`, mend: START });
    throw error;
  } finally {
    clock.close();
    await shift?.end(stop.aborted);
    tenancy.release();
  }
}
