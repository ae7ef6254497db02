import { sumOf } from '../../core/lists.ts';
import { isOnChart } from '../../signals/charts.ts';
import { type Group, isBuildOrTest, makeGroup, withoutIdlers } from '../../signals/groups.ts';
import type { WatchedProcess } from '../../signals/observation.ts';
import { fixFor, waitFor } from '../fixes.ts';
import { describeCpu } from '../wording.ts';
import { blameGroup, type CulpritDraft, type Finder, type GroupedObservation, topRanked } from './finder.ts';

/** What a process counts for at least in its first scan, since others like it may have come and gone between scans. */
const NEWCOMER_CORES = 0.5;
/** The share of a core from which a process counts as spinning. */
const SPINNING_CORES = 0.5;

const isWork = (group: Group): boolean =>
  group.role === 'work' || (group.role === 'foreign' && group.members.some(isBuildOrTest));

const busyness = ({ members }: Group): number =>
  sumOf(members, ({ cores, scans }) => (scans === 1 ? Math.max(cores, NEWCOMER_CORES) : cores));

export const findCpuCulprits: Finder = ({ groups, hogs, machine: { uid } }, alert) => {
  if (isOnChart(alert, 'hog') || isOnChart(alert, 'work_hog')) {
    const hog = hogs.get(alert.chart);
    const group = groups.find(({ members }) => hog && members.includes(hog));
    return hog && group ? [blameRunaway(hog, group, uid)] : [];
  }
  const among = isOnChart(alert, 'leftovers') ? groups.filter(({ role }) => role === 'leftover') : groups;
  return topRanked(among, busyness).map((group, place) => {
    // Only a steady burner is a runaway: short-lived processes are work that is getting done.
    const steadyCores = sumOf(group.members, ({ cores, scans }) => (scans > 2 ? cores : 0));
    const isRunaway = place === 0 && steadyCores >= Math.max(SPINNING_CORES, 0.8 * group.usage.cores);
    const blamed = isRunaway ? withoutIdlers(group, busyness) : group;
    return blameGroup(
      blamed,
      uid,
      describeCpu(blamed.members),
      isWork(group) ? waitFor(group) : fixFor(blamed, isRunaway),
    );
  });
};

/** For a stall, where the process table shows who is active but not who waits: so no living work is killed. */
export function findBusyWork({ machine: { uid }, groups }: GroupedObservation): CulpritDraft[] {
  const activity = (group: Group): number =>
    group.role === 'foreign' || group.role === 'session' ? busyness(group) : 3 * busyness(group);
  return topRanked(groups, activity).map((group) =>
    blameGroup(group, uid, describeCpu(group.members), fixFor(group, false)),
  );
}

/** Blames the hog with the others of its group that spin. Leftovers and sessions are blamed as a whole. */
function blameRunaway(hog: WatchedProcess, group: Group, uid: number): CulpritDraft {
  const { key, role, members } = group;
  const isPeer = (member: WatchedProcess): boolean =>
    member === hog || (role !== 'work' && member.cores >= SPINNING_CORES);
  const spinning = role === 'leftover' || role === 'session' ? members : members.filter(isPeer);
  const blamed = spinning.length === members.length ? group : makeGroup(`${key}/spinning`, role, spinning);
  return blameGroup(blamed, uid, `spinning on ${describeCpu(spinning)}`, fixFor(blamed, true));
}
