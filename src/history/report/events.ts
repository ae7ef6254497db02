import type { EventType, LoggedEvent } from '../../store/event-log.ts';

const LISTED_EVENTS = 10;

/** What we and the agents did about the light. */
export interface EventSummary {
  /** By type. A type that never happened is left out. */
  eventCounts: Partial<Record<EventType, number>>;
  /** The newest first, without the warnings. */
  latestEvents: Pick<LoggedEvent, 'at' | 'type' | 'text'>[];
  warnings: { given: number; sessionsWarned: number; heavyAfter: number; sessionsHeavyAfter: number };
}

const countSessions = (events: LoggedEvent[]): number => new Set(events.map((event) => event.session)).size;

export function summariseEvents(events: LoggedEvent[]): EventSummary {
  const eventCounts: EventSummary['eventCounts'] = Object.create(null);
  for (const { type } of events) eventCounts[type] = (eventCounts[type] ?? 0) + 1;
  const warned = events.filter(({ type }) => type === 'warned');
  const heavy = events.filter(({ type }) => type === 'heavy-after-warning');
  return {
    eventCounts,
    latestEvents: events
      .filter(({ type }) => type !== 'warned' && type !== 'heavy-after-warning')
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
