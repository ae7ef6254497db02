import type { Alert } from '../../../core/alert.ts';
import { askPerson } from '../../../core/fix.ts';
import { formatBytes, MiB } from '../../../core/units.ts';
import { isOnChart, valuesOn } from '../../../signals/charts.ts';
import type { Observation, WatchedProcess } from '../../../signals/observation.ts';
import { findBusyWork } from '../cpu.ts';
import { containerCandidates } from '../docker.ts';
import { type CulpritDraft, type Finder, type GroupedObservation, topRanked } from '../finder.ts';
import { type Candidate, EASE } from './candidate.ts';
import { processCandidates } from './processes.ts';
import { sessionCandidates } from './sessions.ts';
import { sharedCandidates } from './shared.ts';

/** With this share of RAM available, a stall comes from the work that is going on, not from what is held. */
const PLENTY_SHARE = 0.3;

const isStallWithPlenty = ({ readings, machine }: Observation, alert: Alert): boolean =>
  isOnChart(alert, 'stall') && (readings.memory?.availableBytes ?? 0) > PLENTY_SHARE * machine.ramBytes;

/** Whether a memory alert is eased by ending a process that holds memory. */
export const isAboutHeldMemory = (observation: Observation, alert: Alert): boolean =>
  !isStallWithPlenty(observation, alert) && !isOnChart(alert, 'kernel_memory');

export const findMemoryCulprits: Finder = (observation, alert) => {
  const { groups } = observation;
  if (isStallWithPlenty(observation, alert)) return findBusyWork(observation);
  if (isOnChart(alert, 'kernel_memory')) return [kernelCandidate(observation).blame(true)];
  if (isOnChart(alert, 'leftovers')) {
    return blameBest(processCandidates({ ...observation, groups: groups.filter(({ role }) => role === 'leftover') }));
  }
  return blameBest(allCandidates(observation, isOnChart(alert, 'memory_growth')));
};

function allCandidates(observation: GroupedObservation, isForecast: boolean): Candidate[] {
  return [
    ...processCandidates(observation, isForecast),
    ...sessionCandidates(observation),
    ...containerCandidates(observation),
    ...sharedCandidates(observation, isForecast),
    kernelCandidate(observation),
  ];
}

function blameBest(candidates: Candidate[]): CulpritDraft[] {
  const named = new Set<WatchedProcess>();
  const drafts: CulpritDraft[] = [];
  for (const { members, blame } of topRanked(candidates, ({ score }) => score)) {
    if (members.some((member) => named.has(member))) continue;
    for (const member of members) named.add(member);
    drafts.push(blame(drafts.length === 0));
  }
  return drafts;
}

function kernelCandidate({ sample }: Observation): Candidate {
  const { pinned, unaccounted } = valuesOn(sample, 'kernel_memory');
  const bytes = Math.min(pinned ?? 0, unaccounted ?? 0) * MiB;
  const text = `the kernel: ${formatBytes(bytes)} that no process explains`;
  const fix = askPerson('save work and reboot, and to look for a system update');
  return { score: EASE.kernel * bytes, members: [], blame: () => ({ key: 'kernel', text, fix, members: [] }) };
}
