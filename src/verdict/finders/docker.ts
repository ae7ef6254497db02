import { groupBy, sumOf } from '../../model/lists.ts';
import { safeName, shellWord } from '../../model/safe-text.ts';
import { formatDuration, MINUTE_MS, plural } from '../../model/units.ts';
import type { Observation, WatchedContainer } from '../../signals/observation.ts';
import { totalUsage, type Usage } from '../../signals/usage.ts';
import { type Finder, leaders, type Suspect } from '../suspect.ts';
import { describeSize } from '../wording.ts';
import { type Candidate, EASE, memoryScore } from './memory/candidate.ts';

/** Above Docker's longest generated names. */
const NAME_LIMIT = 128;
/** Below this share of a core, a container is taken to be unused. */
const UNUSED_CORES = 0.02;

/** A name that begins with a dash would be read as an option. */
const nameOf = ({ name }: WatchedContainer): string => safeName(name, NAME_LIMIT).replace(/^-/, '_');

/** The running containers of each image as one. */
export function containerCandidates({ containers }: Observation): Candidate[] {
  const running = containers.filter(({ bytes }) => bytes > 0);
  return Array.from(
    groupBy(running, ({ image, name }) => image ?? name),
    ([image, like]) => {
      const usage = totalUsage(like);
      const score = memoryScore(
        usage,
        usage.cores < UNUSED_CORES * like.length ? EASE.unusedContainer : EASE.container,
      );
      return { score, members: [], accuse: () => accuseContainers(image, like, usage) };
    },
  );
}

function accuseContainers(image: string, containers: WatchedContainer[], usage: Usage): Suspect {
  const names = containers.map(nameOf);
  const isOne = names.length === 1;
  const what = isOne ? `container ${names[0]}` : `${names.length} containers of image ${safeName(image)}`;
  return {
    key: `containers/${image}`,
    text: `${what}: ${describeSize(usage)}`,
    fix: {
      action: 'stop-container',
      text: `${isOne ? 'stop it' : 'stop those not in use'} if you made ${isOne ? 'it' : 'them'}; else ask the person`,
      command: `docker stop ${names.map(shellWord).join(' ')}`,
    },
    members: [],
    containers: names,
    freesBytes: Math.round(usage.bytes),
  };
}

function accuseRestarting(container: WatchedContainer, at: number): Suspect {
  const name = nameOf(container);
  const { restartedAt } = container;
  const lately = `the last ${formatDuration(at - (restartedAt.at(-1) as number))} ago`;
  return {
    key: `restarts/${container.name}`,
    text: `container ${name}: ${plural(restartedAt.length, 'restart')} seen within the hour, ${lately}`,
    fix: {
      action: 'read-logs',
      text: 'read its logs, then fix or remove it',
      command: `docker logs --tail 50 ${shellWord(name)}`,
    },
    members: [],
    containers: [name],
  };
}

export const findDockerCulprits: Finder = ({ observation }, alert) => {
  const { at, containers } = observation;
  if (alert.chart === 'mac_pressure.docker_restarts') {
    // Each restart counts for less as it ages, so one that loops now outranks one that has been mended.
    const looping = ({ restartedAt }: WatchedContainer): number =>
      sumOf(restartedAt, (then) => Math.exp((then - at) / MINUTE_MS));
    return leaders(containers, looping).map((container) => accuseRestarting(container, at));
  }
  return leaders(containerCandidates(observation), ({ score }) => score).map(({ accuse }) => accuse(true));
};
