// What the supervisor says as it works, and the crash log.
import { messageOf } from '../core/errors.ts';
import { printable } from '../core/safe-text.ts';
import { formatClock, MiB } from '../core/units.ts';
import type { Home } from '../store/home.ts';
import { appendJsonLine } from '../store/log-file.ts';
import { outputLogs } from './output-log.ts';
import type { Outage } from './state.ts';

export type UnitEvent = Outage['reason'] | 'started' | 'restarted' | 'adopted' | 'gave-up' | 'held' | 'stopped';

const MAX_CRASH_LOG_BYTES = 4 * MiB;

export const say = (text: string): void => console.log(`${formatClock(Date.now())} ${printable(text, 10_000)}`);

/** Says a failure and goes on: a full disk must not keep us from restarting or ending a unit. */
export function despiteFailure(what: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    say(`${what} failed: ${messageOf(error)}`);
  }
}

export function logUnitEvent(home: Home, name: string, event: UnitEvent, text: string): void {
  const line = { v: 1, at: Date.now(), name, event, text, log: outputLogs(home, name)[0] };
  despiteFailure('writing the crash log', () => appendJsonLine(home.crashLog, line, MAX_CRASH_LOG_BYTES));
}
