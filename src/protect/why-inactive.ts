import type { Fault } from '../core/alert.ts';
import type { Verdict } from '../core/verdict.ts';

/** Why protect does nothing though it is switched on. `undefined` once the monitor has taken it up. */
export function whyInactive({ protect, fault, source }: Verdict): Fault | undefined {
  if (protect) return undefined;
  if (fault) return fault;
  const cause = source === 'trace' ? 'plays a trace' : 'has not taken it up, and may be of an older release';
  return { cause: `the monitor ${cause}`, mend: 'restart the monitor' };
}
