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

/** Gives each group an id that lasts as long as it does, and that no later group gets. */
export class CulpritIds {
  private readonly known: Map<string, SavedIds[number][1]>;
  private readonly joinings = new Map<string, Joinings>();
  private namedNow = 0;

  constructor(saved?: unknown) {
    this.known = new Map(savedSchema.safeParse(saved).data);
  }

  idOf({ key, members }: CulpritDraft, at: number): string {
    const current = members.map(birthOf);
    this.followProcesses(key, current, at);
    const known = this.known.get(key);
    const isSame =
      known && (elapsedMs(known.namedAt, at) <= BREAK_MS || known.births.some((member) => current.includes(member)));
    const id = isSame ? known.id : `c${shortHash(`${key}/${at}`)}`;
    const version = this.noteJoinings(key, members, at, isSame ? known : undefined);
    // Setting it anew keeps the map in order of last use.
    this.known.delete(key);
    this.known.set(key, { id, namedAt: at, births: current.slice(0, REMEMBERED_MEMBERS), version });
    this.namedNow++;
    return id;
  }

  /** A group is narrowed, under a longer key, only while it has bystanders. As those come and go, its id stays. */
  private followProcesses(key: string, current: string[], at: number): void {
    const isTwin = ([other, { births, namedAt }]: SavedIds[number]): boolean =>
      namedAt !== at &&
      births.length === current.length &&
      (`${other}/`.startsWith(`${key}/`) || key.startsWith(`${other}/`)) &&
      births.every((birth) => current.includes(birth));
    const [former, twin] = (current.length > 0 && [...this.known].findLast(isTwin)) || [];
    if (!former || !twin || former === key || this.known.get(key)?.namedAt === at) return;
    const joinings = this.joinings.get(former);
    this.forget(former);
    this.forget(key);
    this.known.set(key, twin);
    if (joinings) this.joinings.set(key, joinings);
  }

  private forget(key: string): void {
    this.known.delete(key);
    this.joinings.delete(key);
  }

  /** Call it after `idOf`. `undefined` for the first version. */
  joinedIn(key: string, member: WatchedProcess): number | undefined {
    const version = this.joinings.get(key)?.now.get(birthOf(member));
    return version === 1 ? undefined : version;
  }

  /** Returns the group's version. What a member starts is part of that member, unless that is an agent. */
  private noteJoinings(key: string, members: WatchedProcess[], at: number, known?: SavedIds[number][1]): number {
    let version = known?.version ?? 1;
    const saved = (): Joinings => ({ now: new Map(known?.births.map((birth) => [birth, version])), before: new Map() });
    const last = (known && this.joinings.get(key)) ?? saved();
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
    this.joinings.set(key, { now, before });
    return version;
  }

  /** Call it once all of a moment's groups are named. However many they are, none of them is forgotten. */
  forgetOld(): void {
    const room = Math.max(REMEMBERED_GROUPS, 2 * this.namedNow);
    this.namedNow = 0;
    for (const key of this.known.keys()) {
      if (this.known.size <= room) return;
      this.forget(key);
    }
  }

  save(): SavedIds {
    return [...this.known];
  }
}
