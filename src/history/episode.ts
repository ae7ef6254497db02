// An episode is one stretch of time for which the light was YELLOW or RED, with what was blamed for it.
// history-recorder.ts decides when one begins and ends.

import * as z from 'zod/mini';
import { ACTION_NAMES } from '../core/fix.ts';
import { firstOfEach } from '../core/lists.ts';
import { clip } from '../core/safe-text.ts';
import { MINUTE_MS, SECOND_MS } from '../core/units.ts';
import { type Culprit, litSchema, type Verdict } from '../core/verdict.ts';

/** A light that returns within this time goes on with the same episode. */
export const EPISODE_GAP_MS = 5 * MINUTE_MS;
const FOLLOWED_CULPRITS = 8;
const STORED_CULPRITS = 3;
const TEXT_LIMIT = 200;

export const episodeSchema = z.object({
  v: z.literal(1),
  from: z.number(),
  to: z.number(),
  litMs: z.number(),
  /** The worst that it reached. */
  light: litSchema,
  alerts: z.array(z.string()),
  /** The longest blamed first, each as it was at its largest. */
  culprits: z.array(
    z.object({ id: z.string(), text: z.string(), action: z.enum(ACTION_NAMES), ms: z.number(), bytes: z.number() }),
  ),
  /** The segment of the rolling trace in which it began. A time could not find it, since the clock can be set back. */
  segment: z.number(),
});

export type Episode = z.output<typeof episodeSchema>;

export const episodeId = ({ from }: Episode): string => Math.floor(from / SECOND_MS).toString(36);

export function beginEpisode(at: number, segment: number): Episode {
  return { v: 1, from: at, to: at, litMs: 0, light: 'YELLOW', alerts: [], culprits: [], segment };
}

/** With only as many culprits as are stored. */
export const trimmed = (episode: Episode): Episode => ({
  ...episode,
  culprits: episode.culprits.slice(0, STORED_CULPRITS),
});

function blame({ culprits }: Episode, { id, text, fix, freesBytes = 0 }: Culprit, ms: number): void {
  const seen = { id, text: clip(text, TEXT_LIMIT), action: fix.action, bytes: freesBytes };
  const known = culprits.find((culprit) => culprit.id === id);
  if (known) Object.assign(known, freesBytes >= known.bytes ? seen : {}, { ms: known.ms + ms });
  else culprits[Math.min(culprits.length, FOLLOWED_CULPRITS - 1)] = { ...seen, ms };
  culprits.sort((a, b) => b.ms - a.ms);
}

/** Adds a lit verdict that stood for `ms`, until `at`. */
export function extendEpisode(episode: Episode, verdict: Verdict, at: number, ms: number): void {
  episode.to = at;
  episode.litMs += ms;
  if (verdict.light === 'RED') episode.light = 'RED';
  for (const { alert } of verdict.reasons) if (!episode.alerts.includes(alert)) episode.alerts.push(alert);
  for (const culprit of firstOfEach(verdict.culprits, ({ resource }) => resource)) blame(episode, culprit, ms);
}
