import { safeName } from '../model/safe-text.ts';
import type { Culprit, Resource } from '../model/verdict.ts';
import { buildGroups } from '../signals/groups.ts';
import type { Observation, WatchedProcess } from '../signals/observation.ts';
import type { CulpritIds } from './culprit-ids.ts';
import { findCpuCulprits } from './finders/cpu.ts';
import { findDiskCulprits } from './finders/disk.ts';
import { findDockerCulprits } from './finders/docker.ts';
import { findProcessCulprits, findPtyCulprits } from './finders/limits.ts';
import { findMemoryCulprits } from './finders/memory/find.ts';
import type { RaisedAlert } from './reasons.ts';
import type { Finder, Suspect } from './suspect.ts';

const FINDERS: Record<Resource, Finder> = {
  cpu: findCpuCulprits,
  memory: findMemoryCulprits,
  disk: findDiskCulprits,
  processes: findProcessCulprits,
  ptys: findPtyCulprits,
  docker: findDockerCulprits,
};

const MAX_CULPRITS = 5;

/** Each alert's best fix in the order of the alerts, then their second best, and nothing twice. */
export function findCulprits(observation: Observation, raised: RaisedAlert[], ids: CulpritIds): Culprit[] {
  const live = raised.filter(({ reason }) => !reason.recovering);
  if (live.length === 0) return [];
  const scene = { observation, groups: buildGroups(observation) };
  const found = live.flatMap(({ alert, reason: { resource } }) =>
    resource === 'other' ? [] : FINDERS[resource](scene, alert).map((suspect, place) => ({ suspect, resource, place })),
  );
  const keys = new Set<string>();
  const listed = new Set<WatchedProcess>();
  const culprits: Culprit[] = [];
  for (const { suspect, resource } of found.sort((a, b) => a.place - b.place)) {
    const { key, members, file } = suspect;
    const isRepeat = keys.has(key) || (!file && members.length > 0 && members.every((member) => listed.has(member)));
    if (isRepeat || culprits.length === MAX_CULPRITS) continue;
    keys.add(key);
    for (const member of members) listed.add(member);
    culprits.push(toCulprit(suspect, resource, ids.idOf(suspect, observation.at)));
  }
  return culprits;
}

function toCulprit({ key: _key, members, fix, text, ...details }: Suspect, resource: Resource, id: string): Culprit {
  const isKilledById = fix.action === 'kill' || fix.killWithConsent;
  return {
    id,
    resource,
    text,
    fix: isKilledById ? { ...fix, command: `mac-pressure --kill ${id}` } : fix,
    // A zombie is already dead: it goes when its parent does.
    processes: members
      .filter(({ reading }) => !reading.zombie)
      .map(({ reading: { pid, startedAt, name, identity } }) => ({ pid, startedAt, name: safeName(name), identity })),
    ...details,
  };
}
