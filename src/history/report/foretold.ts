// Whether real trouble followed an alert. Such an alert is no noise, however often it is lit.
import { MINUTE_MS } from '../../core/units.ts';
import type { EventType, LoggedEvent } from '../../store/event-log.ts';
import type { AlertTally, Tally } from '../tally.ts';

/** How long after an alert trouble still counts as foretold by it. */
const SOON_MS = 15 * MINUTE_MS;

/** Memory ran out, or all but did. With protect off, the brake's records say what it would have done. */
const MEMORY_EVENTS: EventType[] = ['oom-kill', 'emergency-stop', 'paused', 'ended', 'left-paused'];
const FIX_EVENTS: EventType[] = ['kill', 'session-closed', 'swept', 'idle-closed'];

export interface Aftermath {
  events: LoggedEvent[];
  /** An alert's resource. One that is not known may be any. */
  resourceOf(alert: string): string | undefined;
}

/** `isRare` says which alerts are lit too seldom to be noise themselves. */
export function foretoldTrouble(
  alert: string,
  tallies: Tally[],
  { events, resourceOf }: Aftermath,
  isRare: (alert: string) => boolean,
): boolean {
  const resource = resourceOf(alert);
  const isAbout = (other: string | undefined): boolean => !resource || !other || other === resource;
  const troubles = events.filter(({ type, isDry }) =>
    MEMORY_EVENTS.includes(type) ? isAbout('memory') || isAbout('docker') : FIX_EVENTS.includes(type) && !isDry,
  );
  const isWorse = (other: AlertTally): boolean =>
    (other.redMs > 0 || (other.raised > 0 && isRare(other.alert))) && isAbout(resourceOf(other.alert));
  const worse = tallies.filter(({ alerts }) => alerts.some(isWorse));
  return tallies.some(({ from, to, alerts }) => {
    const isSoon = (at: number): boolean => at >= from && at <= to + SOON_MS;
    const wasLit = alerts.some((entry) => entry.alert === alert);
    return wasLit && (troubles.some(({ at }) => isSoon(at)) || worse.some((tally) => isSoon(tally.from)));
  });
}
