import { nameExcess } from '../core/excess.ts';
import { type Fix, killCommand, traitsOf } from '../core/fix.ts';
import { nameVersion } from '../core/group-version.ts';
import { sumOf } from '../core/lists.ts';
import { safeName } from '../core/safe-text.ts';
import type { Culprit, ListedProcess, Resource } from '../core/verdict.ts';
import { buildGroups } from '../signals/groups.ts';
import { type Observation, type WatchedProcess, withAncestors } from '../signals/observation.ts';
import type { CulpritIds } from './culprit-ids.ts';
import { findExcess } from './fan-out.ts';
import { findCpuCulprits } from './finders/cpu.ts';
import { findDiskCulprits } from './finders/disk.ts';
import { findDockerCulprits } from './finders/docker.ts';
import type { CulpritDraft, Finder } from './finders/finder.ts';
import { tableFinder } from './finders/limits.ts';
import { findMemoryCulprits } from './finders/memory/find.ts';
import { reduceFanOut } from './fixes.ts';
import type { RaisedAlert } from './reasons.ts';

const FINDERS: Record<Resource, Finder> = {
  cpu: findCpuCulprits,
  memory: findMemoryCulprits,
  disk: findDiskCulprits,
  processes: tableFinder('processes'),
  ptys: tableFinder('ptys'),
  files: tableFinder('files'),
  watches: tableFinder('watches'),
  ports: tableFinder('ports'),
  docker: findDockerCulprits,
};

const MAX_CULPRITS = 5;
/** For each culprit. Keeps the verdict of a fork bomb within the size that its readers take. */
export const MAX_LISTED_PROCESSES = 10_000;

/** Each alert's best fix in the order of the alerts, then their second best, and nothing twice. */
export function findCulprits(observation: Observation, raised: RaisedAlert[], ids: CulpritIds): Culprit[] {
  const live = raised.filter(({ reason }) => !reason.recovering);
  if (live.length === 0) return [];
  const grouped = { ...observation, groups: buildGroups(observation) };
  const found = live.flatMap(({ alert, reason: { resource } }) =>
    resource === 'other' ? [] : FINDERS[resource](grouped, alert).map((draft, place) => ({ draft, resource, place })),
  );
  // A fix for some of them comes before the mere count of them all.
  const withOwnFix = new Set(
    found.flatMap(({ draft, place }) => (place === 0 && !draft.isNamesakes ? draft.members : [])),
  );
  for (const one of found) if (one.draft.isNamesakes && one.draft.members.some((m) => withOwnFix.has(m))) one.place++;
  const keys = new Set<string>();
  const listed = new Set<WatchedProcess>();
  const culprits: Culprit[] = [];
  for (const { draft, resource } of found.sort((a, b) => a.place - b.place)) {
    const { key, members, file } = draft;
    const isRepeat = keys.has(key) || (!file && members.length > 0 && members.every((member) => listed.has(member)));
    if (isRepeat || culprits.length === MAX_CULPRITS) continue;
    keys.add(key);
    for (const member of members) listed.add(member);
    culprits.push(toCulprit(draft, resource, ids, observation.at));
  }
  return culprits;
}

export function toCulprit(draft: CulpritDraft, resource: Resource, ids: CulpritIds, at: number): Culprit {
  const { key, isNamesakes: _isNamesakes, members, fix, text, ...details } = draft;
  const id = ids.idOf(draft, at);
  const excess = fix.action === 'reduce-fanout' && fix.killWithConsent ? findExcess(members) : undefined;
  const processes = listProcesses(members, fix, new Set(excess?.members), (member) => ids.joinedIn(key, member));
  const target = nameExcess(id, processes);
  return {
    id,
    resource,
    text,
    fix:
      excess && target
        ? reduceFanOut(fix, excess.isOneRun, killCommand(target))
        : withKillCommand(fix, nameVersion({ id, processes })),
    processes,
    ...details,
    ...(excess && { freesBytes: sumOf(excess.members, ({ bytes }) => bytes) }),
  };
}

function withKillCommand(fix: Fix, id: string): Fix {
  const { usesKill } = traitsOf(fix);
  const isKilledById = usesKill === 'always' || (usesKill === 'with-consent' && fix.killWithConsent);
  return isKilledById ? { ...fix, command: killCommand(id) } : fix;
}

function listProcesses(
  members: WatchedProcess[],
  fix: Fix,
  excess: Set<WatchedProcess>,
  joinedIn: (member: WatchedProcess) => number | undefined,
): ListedProcess[] {
  // A zombie is already dead: it goes when its parent does.
  const living = members.filter(({ reading }) => !reading.zombie);
  // The oldest are the spawners.
  if (living.length > MAX_LISTED_PROCESSES) living.sort((a, b) => a.reading.startedAt - b.reading.startedAt);
  return living.slice(0, MAX_LISTED_PROCESSES).map((member) => {
    const { reading, session, standing, isGuessed } = member;
    const { pid, startedAt, name, identity, owner, ownerGuessed } = reading;
    const isInner = session && !session.ended && owner !== session.pid && !ownerGuessed;
    return {
      pid,
      startedAt,
      name: safeName(name),
      identity,
      innerSession: isInner ? owner : undefined,
      ownerGuessed: isGuessed || undefined,
      protected: (fix.killWithConsent && standing === 'protected') || undefined,
      // What is disposable needs nobody's word.
      joinedIn: standing === 'disposable' ? undefined : joinedIn(member),
      excess: excess.has(member) || undefined,
      runStartedAt: excess.has(member)
        ? withAncestors(member).findLast((one) => excess.has(one))?.reading.startedAt
        : undefined,
    };
  });
}
