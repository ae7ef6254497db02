import * as z from 'zod/mini';
import { tryReadJson } from '../store/files.ts';
import { readJsonLines } from '../store/json-lines.ts';
import { type Episode, episodeSchema, trimmed } from './episode.ts';
import type { Store } from './store.ts';
import { type Tally, tallySchema } from './tally.ts';

const currentSchema = z.object({ v: z.literal(1), tally: tallySchema, episode: z.optional(episodeSchema) });
export type Current = z.output<typeof currentSchema>;

export const readCurrent = (store: Store): Current | undefined =>
  currentSchema.safeParse(tryReadJson(store.current)).data;

/** In the order in which they were recorded. */
export interface History {
  tallies: Tally[];
  episodes: Episode[];
}

function readLog<T extends { from: number; to: number }>(
  path: string,
  schema: z.ZodMiniType<T>,
  open: T | undefined,
  since: number,
): T[] {
  // By start, since a monitor that died between logging a record and saving `current` logs it again.
  const records = new Map<number, T>();
  for (const line of [...readJsonLines(path), open]) {
    const endedAt = (line as T | undefined)?.to ?? Number.NaN;
    const valid = endedAt >= since ? schema.safeParse(line).data : undefined;
    if (valid && valid.to >= (records.get(valid.from)?.to ?? valid.to)) records.set(valid.from, valid);
  }
  return [...records.values()];
}

/** What ended at or after `since`. A line that is torn, or of another version, costs only itself. */
export function readHistory(store: Store, since: number): History {
  const current = readCurrent(store);
  return {
    tallies: readLog(store.tallies.path, tallySchema, current?.tally, since),
    episodes: readLog(store.episodes.path, episodeSchema, current?.episode && trimmed(current.episode), since),
  };
}
