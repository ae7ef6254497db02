import type { Fault } from '../core/alert.ts';
import type { Light, Reason } from '../core/verdict.ts';

const MEMORY_UNMEASURED: Fault = { cause: 'memory cannot be measured', mend: 'mac-pressure doctor' };

export interface Reduction {
  light: Light;
  fault?: Fault;
}

/**
 * The worst raised alert wins, and outranks blindness. An alert that is only waiting out its clear time does not:
 * without a reading, nobody knows that the machine is recovering.
 */
export function reduceToLight(reasons: Reason[], isMemoryMeasured: boolean): Reduction {
  const fault = isMemoryMeasured ? undefined : MEMORY_UNMEASURED;
  if (fault && reasons.every((reason) => reason.recovering)) return { light: 'UNKNOWN', fault };
  if (reasons.some((reason) => reason.light === 'RED')) return { light: 'RED' };
  return { light: reasons.length > 0 ? 'YELLOW' : 'GREEN' };
}
