// Memory that tmpfs and shared memory hold. It outlives whoever took it, so no process need show it.
import { askPerson } from '../../../core/fix.ts';
import { groupBy, largest, sumOf } from '../../../core/lists.ts';
import { formatBytes } from '../../../core/units.ts';
import { demandBytes } from '../../../signals/demand.ts';
import type { WatchedProcess, WatchedVolume } from '../../../signals/observation.ts';
import { firstSize, isGrowing } from '../../../signals/usage.ts';
import { blameFile, filesOn } from '../disk.ts';
import type { CulpritDraft, GroupedObservation } from '../finder.ts';
import { blameVolume } from '../volume.ts';
import { type Candidate, EASE, memoryScore } from './candidate.ts';

/** To clear a volume ends nobody's work. So one that holds more than any program ranks above one that has just grown. */
const EASE_OF_LARGEST = 5;

/** Processes of one program may all count the same pages, so only the largest of each is sure to be held. */
const surelyInProcesses = (processes: WatchedProcess[]): number =>
  sumOf(
    groupBy(processes, ({ reading }) => reading.name).values(),
    (copies) => largest(copies, ({ bytes }) => bytes)?.bytes ?? 0,
  );

/** What a process has mapped is in its own figure, and it is blamed for that. So these get only what is in no process. */
export function sharedCandidates(observation: GroupedObservation, isForecast: boolean): Candidate[] {
  const { readings, volumes, processes, totals, groups } = observation;
  const { memory } = readings;
  if (!memory) return [];
  const { sharedBytes, swapUsedBytes = 0, wiredBytes = 0 } = memory;
  const pageableBytes = demandBytes(memory) - wiredBytes;
  // Under a cgroup's limit, a volume may hold what others were charged for.
  const mostBytes = Math.min(
    (sharedBytes ?? pageableBytes) + swapUsedBytes,
    pageableBytes - surelyInProcesses(processes),
  );
  const largestProgram = largest(groups, ({ usage }) => usage.bytes)?.usage.bytes ?? 0;
  // A program's figure may count pages many times, but it cannot hold more than the rest of what is in use.
  const isLargest = (bytes: number): boolean => bytes > Math.min(largestProgram, pageableBytes - bytes);
  const easeOf = (bytes: number, mayGrow: boolean): number =>
    isForecast && !mayGrow ? EASE.foreign : isLargest(bytes) ? EASE_OF_LARGEST : EASE.session;

  const inMemory = volumes.filter(({ reading, bytes }) => reading.inMemory && bytes > 0);
  const candidates = inMemory.map((volume): Candidate => {
    const bytes = Math.max(0, Math.min(volume.bytes, mostBytes));
    const score = (bytes / volume.bytes) * memoryScore(volume, easeOf(bytes, isGrowing(volume)));
    return {
      score,
      size: bytes < volume.bytes / 2 ? firstSize(bytes, false) : volume,
      sort: 'unwanted',
      members: [],
      blame: () => blameHolder(volume, observation),
    };
  });
  const inNoProcess = pageableBytes - totals.allBytes;
  const unnamedBytes = Math.min(sharedBytes ?? 0, inNoProcess) - sumOf(inMemory, ({ bytes }) => bytes);
  if (!readings.processes || unnamedBytes <= 0) return candidates;
  const score = unnamedBytes * easeOf(unnamedBytes, !groups.some(({ usage }) => isGrowing(usage)));
  const size = firstSize(unnamedBytes, false);
  return [...candidates, { score, size, sort: 'unwanted', members: [], blame: () => blameUnnamed(unnamedBytes) }];
}

function blameHolder(volume: WatchedVolume, observation: GroupedObservation): CulpritDraft {
  const file = filesOn(volume, observation).find(({ bytes }) => bytes > volume.bytes / 2);
  if (file) return blameFile(file, volume, observation);
  return blameVolume(observation, volume, `its files hold ${formatBytes(volume.bytes)} of memory`);
}

const blameUnnamed = (bytes: number): CulpritDraft => ({
  key: 'shared-memory',
  text: `shared memory: at least ${formatBytes(bytes)} in no process, such as System V segments or another tmpfs`,
  fix: askPerson('find its owner with ipcs -m and df -t tmpfs'),
  members: [],
});
