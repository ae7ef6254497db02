import { DEED_TYPES, type EventType, type LoggedEvent } from '../../store/event-log.ts';

export const LISTED_EVENTS = 10;

/** These have parts of the report to themselves. */
const LISTED_APART: EventType[] = ['warned', 'heavy-after-warning', 'oom-kill', ...DEED_TYPES];

/** A type that never happened is left out. */
export type EventCounts = Partial<Record<EventType, number>>;

/** What we and the agents did about the light. */
export interface EventSummary {
  /** Without what protect only would have done. */
  eventCounts: EventCounts;
  /** The newest first, without the warnings, protect's deeds and the OOM kills. */
  latestEvents: Pick<LoggedEvent, 'at' | 'type' | 'text'>[];
  warnings: { given: number; sessionsWarned: number; heavyAfter: number; sessionsHeavyAfter: number };
}

const countSessions = (events: LoggedEvent[]): number => new Set(events.map((event) => event.session)).size;

export function countByType(events: Pick<LoggedEvent, 'type'>[]): EventCounts {
  const counts: EventCounts = Object.create(null);
  for (const { type } of events) counts[type] = (counts[type] ?? 0) + 1;
  return counts;
}

export function summariseEvents(logged: LoggedEvent[]): EventSummary {
  const events = logged.filter(({ isDry }) => !isDry);
  const warned = events.filter(({ type }) => type === 'warned');
  const heavy = events.filter(({ type }) => type === 'heavy-after-warning');
  return {
    eventCounts: countByType(events),
    latestEvents: events
      .filter(({ type }) => !LISTED_APART.includes(type))
      .slice(-LISTED_EVENTS)
      .reverse()
      .map(({ at, type, text }) => ({ at, type, text })),
    warnings: {
      given: warned.length,
      // A session may have been warned just before the period began.
      sessionsWarned: countSessions([...warned, ...heavy]),
      heavyAfter: heavy.length,
      sessionsHeavyAfter: countSessions(heavy),
    },
  };
}
