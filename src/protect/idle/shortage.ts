import { shortAlertName } from '../../core/alert.ts';
import { activeReasons, type Verdict } from '../../core/verdict.ts';

/** These say that memory is full now. The other memory alerts forecast, or blame what no idle session holds. */
const FULL_MEMORY_ALERTS = ['ram', 'swap_in', 'kernel_pressure', 'compressor'];
/** A YELLOW stall can come with plenty available. */
const FULL_WHEN_RED = 'memory_stall';

/** Whether closing a session would help. A played trace says nothing about this machine. */
export const isMemoryFull = (verdict: Verdict): boolean =>
  verdict.source === 'live' &&
  activeReasons(verdict).some(
    ({ alert, light }) =>
      FULL_MEMORY_ALERTS.includes(shortAlertName(alert)) ||
      (shortAlertName(alert) === FULL_WHEN_RED && light === 'RED'),
  );
