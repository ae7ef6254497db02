import { askPerson } from '../../../core/fix.ts';
import { formatBytes, MiB } from '../../../core/units.ts';
import type { Observation, WatchedProcess } from '../../../signals/observation.ts';
import { findBusyWork } from '../cpu.ts';
import { containerCandidates } from '../docker.ts';
import { type Finder, leaders, type Scene, type Suspect } from '../finder.ts';
import { type Candidate, EASE } from './candidate.ts';
import { processCandidates } from './processes.ts';
import { sessionCandidates } from './sessions.ts';

/** With this share of RAM available, a stall comes from the work that is going on, not from what is held. */
const PLENTY_SHARE = 0.3;

export const findMemoryCulprits: Finder = (scene, { chart }) => {
  const { observation, groups } = scene;
  const { readings, host } = observation;
  const hasPlenty = (readings.memory?.availableBytes ?? 0) > PLENTY_SHARE * host.ramBytes;
  if (chart === 'mac_pressure.stall' && hasPlenty) return findBusyWork(scene);
  if (chart === 'mac_pressure.kernel_memory') return [kernelCandidate(observation).accuse(true)];
  if (chart !== 'mac_pressure.leftovers')
    return accuseBest(allCandidates(scene, chart === 'mac_pressure.memory_growth'));
  return accuseBest(
    processCandidates(
      groups.filter(({ role }) => role === 'leftover'),
      observation,
    ),
  );
};

function allCandidates({ observation, groups }: Scene, isForecast: boolean): Candidate[] {
  return [
    ...processCandidates(groups, observation, isForecast),
    ...sessionCandidates(groups, observation),
    ...containerCandidates(observation),
    kernelCandidate(observation),
  ];
}

function accuseBest(candidates: Candidate[]): Suspect[] {
  const named = new Set<WatchedProcess>();
  const suspects: Suspect[] = [];
  for (const { members, accuse } of leaders(candidates, ({ score }) => score)) {
    if (members.some((member) => named.has(member))) continue;
    for (const member of members) named.add(member);
    suspects.push(accuse(suspects.length === 0));
  }
  return suspects;
}

function kernelCandidate({ sample }: Observation): Candidate {
  const { pinned, unaccounted } = sample.charts['mac_pressure.kernel_memory'] ?? {};
  const bytes = Math.min(pinned ?? 0, unaccounted ?? 0) * MiB;
  const text = `the kernel: ${formatBytes(bytes)} that no process explains`;
  const fix = askPerson('save work and reboot, and to look for a system update');
  return { score: EASE.kernel * bytes, members: [], accuse: () => ({ key: 'kernel', text, fix, members: [] }) };
}
