import { sumOf } from '../../core/lists.ts';
import { type Group, makeGroup, withoutIdlers } from '../../signals/groups.ts';
import type { WatchedProcess } from '../../signals/observation.ts';
import { accuse } from '../accuse.ts';
import { fixFor, waitFor } from '../fixes.ts';
import { describeCpu } from '../wording.ts';
import { type Finder, leaders, type Scene, type Suspect } from './finder.ts';

/** A process that came since the last scan stands for others that came and went unseen. */
const NEWCOMER_CORES = 0.5;
/** The share of a core from which a process counts as spinning. */
const SPINNING_CORES = 0.5;

const isWork = ({ role, members }: Group): boolean =>
  role === 'work' ||
  (role === 'foreign' && members.some(({ reading }) => reading.kind === 'build' || reading.kind === 'test'));

const busyness = ({ members }: Group): number =>
  sumOf(members, ({ cores, scans }) => (scans === 1 ? Math.max(cores, NEWCOMER_CORES) : cores));

export const findCpuCulprits: Finder = (scene, alert) => {
  const { observation, groups } = scene;
  const { uid } = observation.host;
  if (alert.chart.includes('hog_')) {
    const hog = observation.hogs.get(alert.chart);
    const group = groups.find(({ members }) => hog && members.includes(hog));
    return hog && group ? [accuseRunaway(hog, group, uid)] : [];
  }
  const among = alert.chart === 'mac_pressure.leftovers' ? groups.filter(({ role }) => role === 'leftover') : groups;
  return leaders(among, busyness).map((group, place) => {
    // Only a steady burner is a runaway: short-lived processes are work that is getting done.
    const steadyCores = sumOf(group.members, ({ cores, scans }) => (scans > 2 ? cores : 0));
    const isRunaway = place === 0 && steadyCores >= Math.max(SPINNING_CORES, 0.8 * group.usage.cores);
    const blamed = isRunaway ? withoutIdlers(group, busyness) : group;
    return accuse(blamed, uid, describeCpu(blamed.members), isWork(group) ? waitFor(group) : fixFor(blamed, isRunaway));
  });
};

/** For a stall, where the process table shows who is active but not who waits: so no living work is killed. */
export function findBusyWork({ observation, groups }: Scene): Suspect[] {
  const { uid } = observation.host;
  const activity = (group: Group): number =>
    group.role === 'foreign' || group.role === 'session' ? busyness(group) : 3 * busyness(group);
  return leaders(groups, activity).map((group) => accuse(group, uid, describeCpu(group.members), fixFor(group, false)));
}

/** With the others of its group that spin; leftovers and sessions go as a whole. */
function accuseRunaway(hog: WatchedProcess, group: Group, uid: number): Suspect {
  const { key, role, members } = group;
  const isPeer = (member: WatchedProcess): boolean =>
    member === hog || (role !== 'work' && member.cores >= SPINNING_CORES);
  const spinning = role === 'leftover' || role === 'session' ? members : members.filter(isPeer);
  const blamed = spinning.length === members.length ? group : makeGroup(`${key}/spinning`, role, spinning);
  return accuse(blamed, uid, `spinning on ${describeCpu(spinning)}`, fixFor(blamed, true));
}
