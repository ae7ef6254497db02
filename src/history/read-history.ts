import * as z from 'zod/mini';
import { readJsonLines } from '../store/log-file.ts';
import { stateFile } from '../store/state-file.ts';
import { type Episode, episodeSchema, trimmed } from './episode.ts';
import type { HistoryFiles } from './files.ts';
import { type Tally, tallySchema } from './tally.ts';

/** The tally and the episode that are still open. */
export const CURRENT = stateFile(z.object({ tally: tallySchema, episode: z.optional(episodeSchema) }));

/** In the order in which they were recorded. */
interface History {
  tallies: Tally[];
  episodes: Episode[];
}

/** A monitor that died between logging a record and saving the open ones logs it again. The longer copy counts. */
function withoutRepeats<Span extends Tally | Episode>(records: (Span | undefined)[], since: number): Span[] {
  const byStart = new Map<number, Span>();
  for (const record of records) {
    if (record && record.to >= (byStart.get(record.from)?.to ?? since)) byStart.set(record.from, record);
  }
  return [...byStart.values()];
}

/** What ended at or after `since`. */
export function readHistory(files: HistoryFiles, since: number): History {
  const { tally, episode } = CURRENT.read(files.current) ?? {};
  return {
    tallies: withoutRepeats([...readJsonLines(files.tallies.path, tallySchema), tally], since),
    episodes: withoutRepeats(
      [...readJsonLines(files.episodes.path, episodeSchema), episode && trimmed(episode)],
      since,
    ),
  };
}
