import { askPerson, type Fix, isKill, stepForPerson } from '../../core/fix.ts';
import { groupBy, sumOf } from '../../core/lists.ts';
import { idleMsOf } from '../../core/session.ts';
import { formatDuration, MINUTE_MS, plural } from '../../core/units.ts';
import { ACTIVE_CORES } from '../../signals/busy.ts';
import { isOnChart, valuesOn } from '../../signals/charts.ts';
import { mayBeWorking } from '../../signals/data-flow.ts';
import { findNamesakes, type Group, isBuildOrTest, isOurs, makeGroup, withoutIdlers } from '../../signals/groups.ts';
import { type WatchedProcess, withAncestors } from '../../signals/observation.ts';
import { findUnused } from '../../signals/unused.ts';
import { onlyCopies } from '../copies.ts';
import { hasEased } from '../easing.ts';
import { closeSessions, fixFor, isUnwanted, WAIT, waitFor, withConsent } from '../fixes.ts';
import { describeCores, describeCpu, sessionsOf } from '../wording.ts';
import {
  blameGroup,
  type CulpritDraft,
  explaining,
  type Finder,
  type GroupedObservation,
  isRealShare,
  notVisible,
  topRanked,
  withUnexplained,
} from './finder.ts';

/** What each of several new processes counts for at least, since others like them come and go between scans. */
const NEWCOMER_CORES = 0.5;
/** The share of a core from which a process counts as spinning. */
const SPINNING_CORES = 0.5;
/** What is younger may just be the latest step of the work that fills the cores. */
const RUNAWAY_AGE_MS = 10 * MINUTE_MS;
/** In cores, what shows that something takes part in a stall. A command that waits for the disk uses little. */
const STALLING_CORES = { command: 0.1, foreign: 0.3 };

const SIT_OUT: Fix = { ...WAIT, text: 'start nothing heavy until it has passed' };

const coresOf = ({ usage }: Group): number => usage.cores;

const isWork = (group: Group): boolean =>
  group.role === 'work' || (group.role === 'foreign' && group.members.some(isBuildOrTest));

/** Not shells, terminals or the system, which start all the time beside any load. */
function newcomersOf({ members }: Group, at: number): WatchedProcess[] {
  const fresh = members.filter(
    ({ scans, standing, reading: { kind, startedAt } }) =>
      scans === 1 && kind !== 'shell' && (standing !== 'protected' || kind === 'agent') && at - startedAt < MINUTE_MS,
  );
  return fresh.length > 1 ? fresh : [];
}

const busyness = (group: Group, at: number, each = NEWCOMER_CORES): number =>
  coresOf(group) + sumOf(newcomersOf(group, at), ({ cores }) => Math.max(0, each - cores));

/** Gives no figure where most of the load is only inferred. */
const describeLoad = (group: Group, at: number): string =>
  busyness(group, at) > 2 * coresOf(group)
    ? `${plural(newcomersOf(group, at).length, 'process', 'processes')} just started`
    : describeCpu(group.members);

export const findCpuCulprits: Finder = (observation, alert) => {
  const { groups, hogs, machine } = observation;
  if (isOnChart(alert, 'hog') || isOnChart(alert, 'work_hog')) {
    const hog = hogs.get(alert.chart);
    const group = groups.find(({ members }) => hog && members.includes(hog));
    return hog && group ? [blameRunaway(hog, group, machine.uid)] : [];
  }
  if (isOnChart(alert, 'unused') || isOnChart(alert, 'leftovers')) {
    const leftovers = groups.filter(({ role }) => role === 'leftover');
    const unused = isOnChart(alert, 'unused') ? unusedGroups(observation) : [];
    return topRanked([...unused, ...leftovers], coresOf).map((group) => blameUnused(group, observation));
  }
  return blameLoad(observation, isOnChart(alert, 'cpu') ? alert.value : null);
};

/** `alerted` is the share of all cores, in percent, that raised the alert. */
function blameLoad(observation: GroupedObservation, alerted: number | null): CulpritDraft[] {
  const { at, groups, machine, sample, readings } = observation;
  const busy = valuesOn(sample, 'cpu').busy ?? alerted ?? 0;
  if (hasEased('cpu', busy, Math.min(100, alerted ?? 0)) || !readings.processes) return [];
  const whole = (busy / 100) * machine.cores;
  const loadOf = (group: Group): number => busyness(group, at);
  const unused = unusedGroups(observation).filter((group) => isRealShare(coresOf(group), whole));
  const rest = without(groups, unused);
  const namesakes = findNamesakes(
    rest.filter((group) => group.role !== 'session' && !isUnwanted(group) && !isSpinning(group, whole, at)),
    (group) => (loadOf(group) < ACTIVE_CORES ? 0 : loadOf(group)),
  );
  const suspects = [...unused, ...namesakes, ...without(rest, namesakes)];
  const drafts = explaining(suspects, loadOf, whole).map((group, place) => {
    if (unused.includes(group)) return blameUnused(group, observation);
    const spins = place === 0 && !isWork(group) && !group.isNamesakes && isSpinning(group, whole, at);
    const runaway = spins && onlyCopies(withoutIdlers(group, loadOf), ({ cores }) => cores);
    if (runaway)
      return blameGroup(runaway, machine.uid, describeLoad(runaway, at), orKeep(fixFor(runaway, true), runaway));
    const fix = isWork(group) || mayFinish(group, at) ? waitFor(group) : fixFor(group, false);
    return blameGroup(group, machine.uid, describeLoad(group, at), fix);
  });
  // The time of those that came and went between two scans is lost, and each newcomer's place may have been filled throughout.
  const inSight = Math.min(
    whole,
    sumOf(groups, (group) => busyness(group, at, 1)),
  );
  return withUnexplained(drafts, { key: 'cpu', whole, inSight, describe: describeCores, fix: SIT_OUT });
}

const isYoung = ({ reading }: WatchedProcess, at: number): boolean => at - reading.startedAt < RUNAWAY_AGE_MS;

/** Whether nothing shows that it will go on for ever. */
function mayFinish({ role, members, isNamesakes }: Group, at: number): boolean {
  if (role === 'session' || (role === 'tool' && isNamesakes) || members.some(mayBeWorking)) return true;
  return role === 'foreign' && members.every((member) => member.reading.kind === 'other' && isYoung(member, at));
}

function without(groups: Group[], taken: Group[]): Group[] {
  const members = new Set(taken.flatMap((group) => group.members));
  return groups.flatMap((group) => {
    const rest = group.members.filter((member) => !members.has(member));
    if (rest.length === group.members.length) return group;
    return rest.length > 0 ? makeGroup(group.key, group.role, rest) : [];
  });
}

/** Whether it carries much of the load in processes that have long run and move no data. */
function isSpinning(group: Group, whole: number, at: number): boolean {
  const isSteady = (member: WatchedProcess): boolean =>
    member.scans > 2 && !isYoung(member, at) && !mayBeWorking(member);
  const steadyCores = sumOf(group.members.filter(isSteady), ({ cores }) => cores);
  return steadyCores >= Math.max(SPINNING_CORES, 0.8 * coresOf(group), whole / 4);
}

/** For a stall, where the process table shows who is active but not who waits: so no living work is killed. */
export function findBusyWork({ at, machine: { uid }, groups }: GroupedObservation): CulpritDraft[] {
  // Sessions, terminals, browsers and the system are always a little active, whoever causes the stall.
  const isSuspect = (member: WatchedProcess): boolean =>
    !isOurs(member) && (member.standing !== 'protected' || member.isKept || member.reading.kind === 'vm');
  const activity = (group: Group): number =>
    busyness(group, at) / STALLING_CORES[group.role === 'foreign' || group.role === 'mcp' ? 'foreign' : 'command'];
  const active = groups.filter((group) => activity(group) >= 1 && group.members.some(isSuspect));
  if (active.length === 0) return [notVisible('stall', 'the stall', SIT_OUT)];
  return topRanked(active, activity).map((group) =>
    blameGroup(group, uid, describeLoad(group, at), fixFor(group, false)),
  );
}

/** Blames the hog with the others of its group that spin. What nobody wants, and a session, is blamed as a whole. */
function blameRunaway(hog: WatchedProcess, group: Group, uid: number): CulpritDraft {
  const { key, role, members } = group;
  const isPeer = (member: WatchedProcess): boolean =>
    member === hog || (role !== 'work' && member.cores >= SPINNING_CORES && !mayBeWorking(member));
  const spinning = isUnwanted(group) || role === 'session' ? members : members.filter(isPeer);
  const peers = spinning.length === members.length ? group : makeGroup(`${key}/spinning`, role, spinning);
  const blamed = onlyCopies(peers, (member) => Number(member === hog)) ?? makeGroup(`${key}/hog`, role, [hog]);
  const holding = `${mayBeWorking(hog) ? 'holding' : 'spinning on'} ${describeCpu(blamed.members)}`;
  return blameGroup(blamed, uid, holding, orKeep(fixFor(blamed, true), group, hog));
}

/** Only who started it can tell a long computation from a loop. A mark covers all below it, so it goes to the top. */
function orKeep(fix: Fix, group: Group, hog = topRanked(group.members, ({ cores }) => cores)[0]): Fix {
  const top = hog && withAncestors(hog).findLast((above) => group.members.includes(above));
  if (!top || group.role === 'leftover') return fix;
  const keepOr = (step: string): string => `run mac-pressure keep ${top.reading.pid} if it is at work; else ${step}`;
  if (isKill(fix)) return hog.reading.kind === 'search' ? fix : { action: 'kill', text: keepOr('end it') };
  // The person's own step says what goes with an app or a server.
  return fix.action === 'ask-person' && fix.killWithConsent
    ? { ...fix, ...askPerson(keepOr(stepForPerson(fix))) }
    : fix;
}

function unusedGroups({ at, processes }: GroupedObservation): Group[] {
  const unused = findUnused(processes, at);
  const browsers = Array.from(
    groupBy(unused.browsers, ({ session }) => session),
    ([session, members]) =>
      makeGroup(`unused-browsers/${session?.pid ?? ''}${session?.thread ?? ''}`, 'foreign', members),
  );
  return [makeGroup('idle-sessions/cpu', 'session', unused.sessions), ...browsers];
}

/** Nobody is there to tell whether a page or a conversation is still wanted, so only leftovers get a plain kill. */
function blameUnused(group: Group, { at, machine: { uid } }: GroupedObservation): CulpritDraft {
  if (group.role === 'leftover') return blameGroup(group, uid, describeCpu(group.members), fixFor(group, true));
  if (group.role === 'session') return blameIdleSessions(group, uid, at);
  const fix = withConsent(askPerson('end this browser, unless a task still needs its pages'), group);
  return blameGroup(group, uid, `${describeCpu(group.members)}, and no task is seen to use it`, fix);
}

/** Spares the sessions that burn next to nothing beside the others. */
function blameIdleSessions({ key, role, members, usage }: Group, uid: number, at: number): CulpritDraft {
  const each = Array.from(groupBy(members, ({ session }) => session).values(), (own) => makeGroup(key, role, own));
  const burning = each.filter((one) => coresOf(one) >= usage.cores / each.length / 2).flatMap((one) => one.members);
  const idleFor = formatDuration(Math.min(...sessionsOf(burning).map((session) => idleMsOf(session, at) ?? 0)));
  const agents = burning.filter(({ reading }) => reading.kind === 'agent');
  const listed = { ...makeGroup(key, role, burning), members: agents.length > 0 ? agents : burning };
  return blameGroup(listed, uid, `${describeCpu(burning)}, idle for ${idleFor}`, closeSessions(burning));
}
