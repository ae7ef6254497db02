// Lists all that ended sessions left running, whatever the light.
import type { Fix } from '../core/fix.ts';
import { groupBy } from '../core/lists.ts';
import type { Leftover, Verdict } from '../core/verdict.ts';
import { walkUp } from '../process/tree.ts';
import { isPassive } from '../signals/disposable.ts';
import { buildGroups, type Group, mergeGroups } from '../signals/groups.ts';
import type { Observation, WatchedProcess } from '../signals/observation.ts';
import type { CulpritIds } from './culprit-ids.ts';
import { MAX_LISTED_PROCESSES, toCulprit } from './culprits.ts';
import { blameGroup } from './finders/finder.ts';
import { fixFor } from './fixes.ts';
import { describeSize, nameProcesses, sessionsOf } from './wording.ts';

/** With the bound on processes, this keeps the list within the size that its readers take. */
const MAX_LEFTOVERS = 500;

const KEPT: Fix = { action: 'ask-person', text: 'leave it: it was marked with mac-pressure keep' };

const isWanted = ({ members }: Group): boolean => members.every(({ standing }) => standing === 'wanted');

/** A shell or a package runner that only waits for one job is listed, and ended, with that job. */
function withWrappers(groups: Group[]): Group[] {
  const groupOf = new Map(groups.flatMap((group) => group.members.map((member) => [member, group] as const)));
  const below = groupBy(groupOf.keys(), ({ parent }) => parent && groupOf.get(parent));
  const wrapped = new Map<Group, Group>();
  for (const group of groups) {
    if (!isWanted(group) || !group.members.every(({ reading }) => isPassive(reading))) continue;
    const started = new Set(below.get(group)?.map((child) => groupOf.get(child)));
    started.delete(group);
    const [inner] = started;
    if (inner && started.size === 1 && isWanted(inner)) wrapped.set(group, inner);
  }
  const jobOf = (group: Group): Group => walkUp(group, (outer) => wrapped.get(outer)).at(-1) as Group;
  return Array.from(groupBy(groups, jobOf), ([{ key, role }, parts]) => mergeGroups(key, role, parts));
}

/** Left out when none was found and some member was not looked up. */
function portsOf(members: WatchedProcess[]): number[] | undefined {
  const ports = [...new Set(members.flatMap(({ reading }) => reading.listensOn ?? []))].sort((a, b) => a - b);
  return ports.length > 0 || members.every(({ reading }) => reading.listensOn) ? ports : undefined;
}

function toLeftover(group: Group, { at, machine }: Observation, ids: CulpritIds): Leftover {
  const { role, members, usage } = group;
  const kept = members.some(({ isKept }) => isKept);
  const draft = blameGroup(group, machine.uid, describeSize(usage), kept ? KEPT : fixFor(group, false));
  return {
    ...toCulprit(draft, 'memory', ids, at),
    name: nameProcesses(members),
    projects: [...new Set(sessionsOf(members).flatMap(({ project }) => project ?? []))],
    startedAt: members.reduce((first, { reading }) => Math.min(first, reading.startedAt), at),
    memoryBytes: Math.round(usage.bytes),
    cores: Math.round(usage.cores * 100) / 100,
    ports: portsOf(members),
    disposable: role === 'leftover',
    kept,
  };
}

/** The largest first. Each has the key, and so the id, that it has as a culprit. */
export function findLeftovers(observation: Observation, ids: CulpritIds): Pick<Verdict, 'leftovers' | 'leftoverCount'> {
  if (!observation.readings.processes) return {};
  const processes = observation.left;
  if (processes.length === 0) return { leftovers: [], leftoverCount: 0 };
  const groups = withWrappers(buildGroups({ ...observation, processes }));
  groups.sort((a, b) => b.usage.bytes - a.usage.bytes);
  const leftovers: Leftover[] = [];
  let listedProcesses = 0;
  for (const group of groups) {
    if (leftovers.length === MAX_LEFTOVERS || listedProcesses > MAX_LISTED_PROCESSES) break;
    leftovers.push(toLeftover(group, observation, ids));
    listedProcesses += group.members.length;
  }
  return { leftovers, leftoverCount: groups.length };
}
