// What protect does is logged for `report`, and told to the agent that it concerns and to the person.

import { Cadence } from '../core/cadence.ts';
import type { SessionRef } from '../core/session.ts';
import { MINUTE_MS } from '../core/units.ts';
import { sendNotification } from '../notify/send.ts';
import { titled } from '../notify/wording.ts';
import type { Config } from '../store/config/schema.ts';
import { type DeedType, type EventType, logEvent } from '../store/event-log.ts';
import type { Home } from '../store/home.ts';
import { leaveNote } from './notes.ts';

export interface Deed {
  type: DeedType | 'oom-kill';
  /** One line for the person. */
  text: string;
  /** Protect is off, so this was not done. It is only logged. */
  isDry?: boolean;
  /** Further fields of the logged event. */
  details?: Record<string, unknown>;
  /** What this session's agent reads at its next hook. */
  note?: { session: SessionRef; text: string };
  /** A notification. Those that are `passing` need nothing of the person, and come at most once in five minutes for each type. */
  notice?: { title: string; urgency: 'passing' | 'urgent' };
}

export function createTeller(home: Home, getConfig: () => Config): (deed: Deed) => void {
  // By type, since word of a pause must not silence word that something was ended.
  const passing: Partial<Record<EventType, Cadence>> = {};
  function isPassingDue(type: EventType): boolean {
    passing[type] ??= new Cadence();
    return passing[type].take(Date.now(), 5 * MINUTE_MS);
  }
  return ({ type, text, isDry, details, note, notice }) => {
    logEvent(home, type, text, { ...details, isDry: isDry || undefined });
    if (isDry) return;
    if (note) leaveNote(home, note.session, note.text);
    if (notice && (notice.urgency === 'urgent' || isPassingDue(type))) {
      void sendNotification(getConfig(), titled(notice.title), text);
    }
  };
}
