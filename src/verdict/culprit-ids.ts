import * as z from 'zod/mini';
import { elapsedMs } from '../core/cadence.ts';
import { shortHash } from '../core/hash.ts';
import { MINUTE_MS } from '../core/units.ts';
import { birthOf, type WatchedProcess, withAncestors } from '../signals/observation.ts';
import type { CulpritDraft } from './finders/finder.ts';

/** By group key. `births` is the stored name for some of the group's processes, as `pid@startedAt`. */
const savedSchema = z.array(
  z.tuple([
    z.string(),
    z.object({ id: z.string(), namedAt: z.number(), births: z.array(z.string()), version: z.optional(z.int()) }),
  ]),
);
export type SavedIds = z.output<typeof savedSchema>;

/** A group whose members come and go is the same group only while it is named without a longer break than this. */
const BREAK_MS = MINUTE_MS;
const REMEMBERED_GROUPS = 32;
const REMEMBERED_MEMBERS = 16;

/** By birth, the version in which each member joined. A group can be named twice in a moment, with other members. */
interface Joinings {
  now: Map<string, number>;
  before: Map<string, number>;
}

type Known = SavedIds[number][1] & { joinings?: Joinings };

/** What a member starts is part of that member, unless that is an agent. */
function versionsOf(members: WatchedProcess[], at: number, known?: Known): Pick<Known, 'version' | 'joinings'> {
  let version = known?.version ?? 1;
  const last = known?.joinings ?? { now: new Map(known?.births.map((birth) => [birth, version])), before: new Map() };
  const isLater = !!known && known.namedAt !== at;
  const { now, before } = isLater ? { now: new Map<string, number>(), before: last.now } : last;
  const versionOf = (one: WatchedProcess): number | undefined => now.get(birthOf(one)) ?? before.get(birthOf(one));
  const next = version + Number(isLater);
  for (const member of members) {
    const starters = (): WatchedProcess[] => withAncestors(member).filter(({ standing }) => standing !== 'protected');
    const joined = versionOf(member) ?? starters().map(versionOf).find(Boolean) ?? next;
    now.set(birthOf(member), joined);
    version = Math.max(version, joined);
  }
  return { version, joinings: { now, before } };
}

/** Gives each group an id that lasts as long as it does, and that no later group gets. */
export class CulpritIds {
  private readonly known: Map<string, Known>;
  private namedNow = 0;

  constructor(saved?: unknown) {
    this.known = new Map(savedSchema.safeParse(saved).data);
  }

  idOf({ key, members }: CulpritDraft, at: number): string {
    const births = members.map(birthOf);
    const formerKey = this.formerKeyOf(key, births, at);
    const known = this.known.get(formerKey);
    const isSame =
      known && (elapsedMs(known.namedAt, at) <= BREAK_MS || known.births.some((member) => births.includes(member)));
    const id = isSame ? known.id : `c${shortHash(`${key}/${at}`)}`;
    const versions = versionsOf(members, at, isSame ? known : undefined);
    this.known.delete(formerKey);
    // Setting it anew keeps the map in order of last use.
    this.known.delete(key);
    this.known.set(key, { id, namedAt: at, births: births.slice(0, REMEMBERED_MEMBERS), ...versions });
    this.namedNow++;
    return id;
  }

  /**
   * A part of a group has a longer key, so that the id shown for one part never reaches another. A part that loses or
   * gains only its bystanders is still the same processes, and keeps its id.
   */
  private formerKeyOf(key: string, current: string[], at: number): string {
    if (current.length === 0 || this.known.get(key)?.namedAt === at) return key;
    const isTwin = ([other, { births, namedAt }]: [string, Known]): boolean =>
      namedAt !== at &&
      births.length === current.length &&
      (`${other}/`.startsWith(`${key}/`) || key.startsWith(`${other}/`)) &&
      births.every((birth) => current.includes(birth));
    return [...this.known].findLast(isTwin)?.[0] ?? key;
  }

  /** Call it after `idOf`. `undefined` for the first version. */
  joinedIn(key: string, member: WatchedProcess): number | undefined {
    const version = this.known.get(key)?.joinings?.now.get(birthOf(member));
    return version === 1 ? undefined : version;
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
    return Array.from(this.known, ([key, { joinings: _joinings, ...saved }]) => [key, saved]);
  }
}
