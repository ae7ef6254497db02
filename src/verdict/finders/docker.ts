import { groupBy } from '../../model/lists.ts';
import { safeName, shellWord } from '../../model/safe-text.ts';
import { formatDuration, plural } from '../../model/units.ts';
import type { Observation, WatchedContainer } from '../../signals/observation.ts';
import { totalUsage, type Usage } from '../../signals/usage.ts';
import { memoryScore } from '../memory-score.ts';
import { type Finder, leaders, type Suspect } from '../suspect.ts';
import { describeSize } from '../wording.ts';

/** The containers of one image. */
export interface ContainerGroup {
  image: string;
  containers: WatchedContainer[];
  usage: Usage;
}

/** Above Docker's longest generated names. */
const NAME_LIMIT = 128;
/** Below this share of a core, a container is taken to be unused. */
const UNUSED_CORES = 0.02;

/** A name that begins with a dash would be read as an option. */
const nameOf = ({ name }: WatchedContainer): string => safeName(name, NAME_LIMIT).replace(/^-/, '_');

export function containerGroups({ containers }: Observation): ContainerGroup[] {
  const running = containers.filter(({ bytes }) => bytes > 0);
  return Array.from(
    groupBy(running, ({ image, name }) => image ?? name),
    ([image, like]) => ({ image, containers: like, usage: totalUsage(like) }),
  );
}

export function accuseContainers({ image, containers, usage }: ContainerGroup): Suspect {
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
      restartedAt.reduce((score, then) => score + Math.exp((then - at) / 60_000), 0);
    return leaders(containers, looping).map((container) => accuseRestarting(container, at));
  }
  const score = ({ usage, containers: like }: ContainerGroup): number =>
    memoryScore(usage, usage.cores < UNUSED_CORES * like.length ? 1.5 : 1);
  return leaders(containerGroups(observation), score).map(accuseContainers);
};
