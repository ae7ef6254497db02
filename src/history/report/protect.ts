// What protect did, or while it was off would have done, beside the OOM kills that really happened.
import { MINUTE_MS } from '../../core/units.ts';
import { DEED_TYPES, type LoggedEvent } from '../../store/event-log.ts';
import { countByType, type EventCounts, LISTED_EVENTS } from './events.ts';

/** A deed this soon before an OOM kill is taken to be about the same shortage. A guess. */
export const SHORTLY_BEFORE_MS = 2 * MINUTE_MS;

export interface ReportedDeed extends Pick<LoggedEvent, 'at' | 'type' | 'text'> {
  /** Protect was off, so it was not done. */
  isDry: boolean;
}

export interface ReportedOomKill extends Pick<LoggedEvent, 'at' | 'text'> {
  /** What protect did shortly before, or else would have done. */
  deedBefore: ReportedDeed | null;
}

export interface OomKills {
  count: number;
  afterDeed: number;
  afterDryDeed: number;
  /** The newest first. */
  latest: ReportedOomKill[];
}

export interface ProtectSummary {
  isOn: boolean;
  done: EventCounts;
  wouldHaveDone: EventCounts;
  /** The newest first. */
  latest: ReportedDeed[];
  /** `null` where the system does not count them. */
  oomKills: OomKills | null;
}

const isDeed = ({ type }: LoggedEvent): boolean => DEED_TYPES.some((deedType) => deedType === type);

function describeKill({ at, text }: LoggedEvent, deeds: ReportedDeed[]): ReportedOomKill {
  // To resume a command does nothing against a shortage.
  const before = deeds.filter((deed) => deed.at <= at && at - deed.at <= SHORTLY_BEFORE_MS && deed.type !== 'resumed');
  const deedBefore = before.findLast(({ isDry }) => !isDry) ?? before.at(-1) ?? null;
  return { at, text, deedBefore };
}

function summariseKills(kills: ReportedOomKill[]): OomKills {
  return {
    count: kills.length,
    afterDeed: kills.filter(({ deedBefore }) => deedBefore?.isDry === false).length,
    afterDryDeed: kills.filter(({ deedBefore }) => deedBefore?.isDry).length,
    latest: kills.slice(-LISTED_EVENTS).reverse(),
  };
}

/** `events` go back beyond `since`, because the deed before a kill may be older than the period. */
export function summariseProtect(
  events: LoggedEvent[],
  since: number,
  { isOn, countsOomKills }: { isOn: boolean; countsOomKills: boolean },
): ProtectSummary {
  const allDeeds = events.filter(isDeed).map(({ at, type, text, isDry }) => ({ at, type, text, isDry: !!isDry }));
  const deeds = allDeeds.filter(({ at }) => at >= since);
  const kills = events
    .filter(({ type, at }) => type === 'oom-kill' && at >= since)
    .map((kill) => describeKill(kill, allDeeds));
  return {
    isOn,
    done: countByType(deeds.filter(({ isDry }) => !isDry)),
    wouldHaveDone: countByType(deeds.filter(({ isDry }) => isDry)),
    latest: deeds.slice(-LISTED_EVENTS).reverse(),
    oomKills: countsOomKills || kills.length > 0 ? summariseKills(kills) : null,
  };
}
