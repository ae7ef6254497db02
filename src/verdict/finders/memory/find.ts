import type { Alert } from '../../../core/alert.ts';
import { askPerson } from '../../../core/fix.ts';
import { sumOf } from '../../../core/lists.ts';
import { formatBytes, MiB } from '../../../core/units.ts';
import { isOnChart, valuesOn } from '../../../signals/charts.ts';
import { demandBytes } from '../../../signals/demand.ts';
import { findNamesakes, type Group } from '../../../signals/groups.ts';
import type { Observation, WatchedProcess } from '../../../signals/observation.ts';
import { firstSize, hourGain, isGrowing, risesOf } from '../../../signals/usage.ts';
import { fixFor } from '../../fixes.ts';
import { describeSize } from '../../wording.ts';
import { findBusyWork } from '../cpu.ts';
import { containerCandidates } from '../docker.ts';
import {
  blameGroup,
  type CulpritDraft,
  explaining,
  type Finder,
  type GroupedObservation,
  isMainShare,
  isRealShare,
  notVisible,
  spreadThin,
  topRanked,
} from '../finder.ts';
import { type Candidate, EASE, memoryScore } from './candidate.ts';
import { processCandidates } from './processes.ts';
import { sessionCandidates } from './sessions.ts';
import { sharedCandidates } from './shared.ts';
import { explains, type Shortage, shortageOf } from './shortage.ts';

/** Without its bar, no stall is put down to what is held, and so nothing is ended for one. */
const isStallFromWork = ({ readings, machine, barOf }: Observation, alert: Alert): boolean =>
  isOnChart(alert, 'stall') &&
  (100 * (readings.memory?.availableBytes ?? 0)) / machine.ramBytes > (barOf('blame.stall_from_work') ?? 0);

/** Whether a memory alert is eased by ending a process that holds memory. */
export const isAboutHeldMemory = (observation: Observation, alert: Alert): boolean =>
  !isStallFromWork(observation, alert) && !isOnChart(alert, 'kernel_memory');

export const findMemoryCulprits: Finder = (observation, alert) => {
  const { groups } = observation;
  if (isStallFromWork(observation, alert)) return findBusyWork(observation);
  if (isOnChart(alert, 'kernel_memory')) return [kernelCandidate(observation).blame(true)];
  if (isOnChart(alert, 'leftovers')) {
    const left = processCandidates({ ...observation, groups: groups.filter(({ role }) => role === 'leftover') });
    return blameBest(left, () => true);
  }
  const isForecast = isOnChart(alert, 'memory_growth');
  const shortage = shortageOf(observation);
  const candidates = [
    ...processCandidates(observation),
    ...sessionCandidates(observation),
    ...containerCandidates(observation),
    ...sharedCandidates(observation, isForecast),
    kernelCandidate(observation),
    ...unseenCandidates(observation, shortage),
  ];
  const mostGained = candidates.reduce((most, { size }) => Math.max(most, hourGain(size)), 0);
  const isOutgrown = ({ size }: Candidate): boolean =>
    !isGrowing(size) && mostGained > Math.max(2 * hourGain(size), shortage.realGainBytes);
  // What stands still is no answer to an alert about growth, unless nobody wants it.
  const suspects = candidates.filter((one) => !isForecast || one.sort === 'unwanted' || !isOutgrown(one));
  const causes = suspects.filter((one) => explains(one, shortage, isForecast));
  if (causes.length > 0) return blameBest(causes, (one) => !isOutgrown(one));
  return shortage.hasEased ? [] : blameMany(suspects, shortage, observation);
};

/** `mayBeMain` is asked of the first. */
function blameBest(candidates: Candidate[], mayBeMain: (candidate: Candidate) => boolean): CulpritDraft[] {
  const named = new Set<WatchedProcess>();
  const drafts: CulpritDraft[] = [];
  for (const candidate of topRanked(candidates, ({ score }) => score)) {
    const { members, blame } = candidate;
    if (members.some((member) => named.has(member))) continue;
    for (const member of members) named.add(member);
    drafts.push(blame(drafts.length === 0 && mayBeMain(candidate)));
  }
  return drafts;
}

/** No one thing explains it. The commands of many sessions, or many copies of a program, may together. None is killed. */
function blameMany(
  suspects: Candidate[],
  { wholeBytes }: Shortage,
  { memoryAccounts, groups, machine }: GroupedObservation,
): CulpritDraft[] {
  const commands = suspects.filter(({ sort }) => sort === 'command');
  if (
    isMainShare(
      sumOf(commands, ({ size }) => size.bytes),
      wholeBytes,
    )
  )
    return blameBest(commands, () => false);
  const foreign = groups.filter(({ role }) => role === 'foreign');
  const bytesOf = ({ usage }: Group): number => usage.bytes;
  const namesakes = explaining(findNamesakes(foreign, bytesOf), bytesOf, wholeBytes);
  if (namesakes.length > 0)
    return namesakes.map((group) => blameGroup(group, machine.uid, describeSize(group.usage), fixFor(group, false)));
  const heldBytes = memoryAccounts?.inProcesses.bytes ?? 0;
  return isRealShare(heldBytes, wholeBytes) ? [spreadThin('memory', formatBytes(heldBytes))] : [];
}

/** It ranks low, since nobody here can act on it: a real share that is in sight mostly comes first. */
function unseenCandidates({ memoryAccounts, readings }: Observation, shortage: Shortage): Candidate[] {
  // The kernel takes a moment to get back the memory of a process that has gone.
  if (!memoryAccounts || shortage.hasEased) return [];
  const size = memoryAccounts.unseen;
  const isMost = isMainShare(size.bytes, shortage.wholeBytes);
  const growsMost = risesOf(size).some(
    (rise, n) => rise > shortage.realGainBytes && isMainShare(rise, shortage.rises[n] ?? 0),
  );
  // It may have been given back since the processes were read.
  const isStillUsed = !!readings.memory && demandBytes(readings.memory) >= size.bytes;
  if (!isStillUsed || !(isMost || growsMost)) return [];
  return [
    {
      score: EASE.unseen * memoryScore(size, 1),
      size,
      members: [],
      blame: () => notVisible('memory', describeSize(size)),
    },
  ];
}

function kernelCandidate({ sample }: Observation): Candidate {
  const { pinned, unaccounted } = valuesOn(sample, 'kernel_memory');
  const bytes = Math.min(pinned ?? 0, unaccounted ?? 0) * MiB;
  const text = `the kernel: ${formatBytes(bytes)} that no process explains`;
  const fix = askPerson('save work and reboot, and to look for a system update');
  return {
    score: EASE.kernel * bytes,
    size: firstSize(bytes, false),
    members: [],
    blame: () => ({ key: 'kernel', text, fix, members: [] }),
  };
}
