import { shortAlertName } from '../../core/alert.ts';
import type { Verdict } from '../../core/verdict.ts';

/** These say that memory is full now. The other memory alerts forecast, or blame what no idle session holds. */
const FULL_MEMORY_ALERTS = ['ram', 'swap_in', 'kernel_pressure', 'compressor', 'memory_stall'];

/** Whether closing a session would help. An alert that is only clearing needs nothing more freed. */
export const isMemoryFull = ({ source, light, reasons }: Verdict): boolean =>
  source === 'live' &&
  light !== 'UNKNOWN' &&
  reasons.some(({ alert, recovering }) => !recovering && FULL_MEMORY_ALERTS.includes(shortAlertName(alert)));
