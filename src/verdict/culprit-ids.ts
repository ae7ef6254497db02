import * as z from 'zod/mini';
import { elapsedMs } from '../core/cadence.ts';
import { shortHash } from '../core/hash.ts';
import { MINUTE_MS } from '../core/units.ts';
import type { CulpritDraft } from './finders/finder.ts';

/** By group key. `births` is the stored name for some of the group's processes, as `pid@startedAt`. */
const savedSchema = z.array(
  z.tuple([z.string(), z.object({ id: z.string(), namedAt: z.number(), births: z.array(z.string()) })]),
);
export type SavedIds = z.output<typeof savedSchema>;

/** A group whose members come and go is the same group only while it is named without a longer break than this. */
const BREAK_MS = MINUTE_MS;
const REMEMBERED_GROUPS = 32;
const REMEMBERED_MEMBERS = 16;

/** Gives each group an id that lasts as long as it does, and that no later group gets. */
export class CulpritIds {
  private readonly known: Map<string, SavedIds[number][1]>;
  private namedNow = 0;

  constructor(saved?: unknown) {
    this.known = new Map(savedSchema.safeParse(saved).data);
  }

  idOf({ key, members }: CulpritDraft, at: number): string {
    const current = members.map(({ reading }) => `${reading.pid}@${reading.startedAt}`);
    const known = this.known.get(key);
    const isSame =
      known && (elapsedMs(known.namedAt, at) <= BREAK_MS || known.births.some((member) => current.includes(member)));
    const id = isSame ? known.id : `c${shortHash(`${key}/${at}`)}`;
    // Setting it anew keeps the map in order of last use.
    this.known.delete(key);
    this.known.set(key, { id, namedAt: at, births: current.slice(0, REMEMBERED_MEMBERS) });
    this.namedNow++;
    return id;
  }

  /** Call it once all of a moment's groups are named. However many they are, none of them is forgotten. */
  forgetOld(): void {
    const room = Math.max(REMEMBERED_GROUPS, 2 * this.namedNow);
    this.namedNow = 0;
    for (const key of this.known.keys()) {
      if (this.known.size <= room) return;
      this.known.delete(key);
    }
  }

  save(): SavedIds {
    return [...this.known];
  }
}
