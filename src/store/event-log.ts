// What we and the agents did about the light, for `report`.
import * as z from 'zod/mini';
import { succeeds } from '../core/errors.ts';
import { MiB } from '../core/units.ts';
import type { Home } from './home.ts';
import { appendJsonLine, readJsonLines } from './log-file.ts';

const MAX_LOG_BYTES = 4 * MiB;

/** What protect did or, with `isDry`, would have done. */
export const DEED_TYPES = ['held', 'swept', 'paused', 'resumed', 'ended', 'left-paused', 'idle-closed'] as const;
export type DeedType = (typeof DEED_TYPES)[number];

export type EventType =
  | 'kill'
  | 'kill-refused'
  | 'spawn-refused'
  | 'command-refused'
  | 'warned'
  | 'heavy-after-warning'
  | 'emergency-stop'
  | 'escalation'
  | 'session-closed'
  | 'signalled'
  | DeedType
  | 'oom-kill';

/** It may have further details. No field may hold a command line or an environment. */
const eventSchema = z.looseObject({
  at: z.number(),
  /** A type from a later version is counted too. */
  type: z.custom<EventType>((type) => typeof type === 'string'),
  /** One line for the person. */
  text: z.string(),
});

export type LoggedEvent = z.output<typeof eventSchema>;

/** Returns whether it was written: a full or read-only home must not stop what is being logged. */
export function logEvent(home: Home, type: EventType, text: string, details: Record<string, unknown> = {}): boolean {
  const event = { at: Date.now(), type, text, ...details };
  return succeeds(() => appendJsonLine(home.eventLog, event, MAX_LOG_BYTES));
}

/** Call it before the signal: a batch looks for this as soon as its job has exited. */
export function logTargets(home: Home, targets: { pid: number }[]): void {
  if (targets.length > 0)
    logEvent(home, 'signalled', 'About to end processes', { pids: targets.map(({ pid }) => pid) });
}

export const readEvents = (home: Home): LoggedEvent[] => readJsonLines(home.eventLog, eventSchema);
