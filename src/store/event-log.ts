import { MiB } from '../core/units.ts';
import type { Home } from './home.ts';
import { appendJsonLine, readJsonLines } from './json-lines.ts';

const MAX_LOG_BYTES = 4 * MiB;

export type EventType =
  | 'kill'
  | 'kill-refused'
  | 'spawn-refused'
  | 'command-refused'
  | 'warned'
  | 'heavy-after-warning'
  | 'emergency-stop'
  | 'escalation'
  | 'session-closed';

/** Something that we or an agent did. No field may hold a command line or an environment. */
export interface LoggedEvent {
  at: number;
  type: EventType;
  /** One line for the person. */
  text: string;
  [detail: string]: unknown;
}

/** Returns whether it was written: a full or read-only home must not stop the deed that is being logged. */
export function logEvent(home: Home, type: EventType, text: string, details: Record<string, unknown> = {}): boolean {
  try {
    appendJsonLine(home.eventLog, { at: Date.now(), type, text, ...details }, MAX_LOG_BYTES);
    return true;
  } catch {
    return false;
  }
}

export function readEvents(home: Home): LoggedEvent[] {
  return (readJsonLines(home.eventLog) as LoggedEvent[]).filter(
    (event) => typeof event.at === 'number' && typeof event.text === 'string',
  );
}
