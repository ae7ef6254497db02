import { type Fix, makeFix } from '../../core/fix.ts';
import { groupBy, sumOf } from '../../core/lists.ts';
import { CONTAINER_NAME_LIMIT, quoteName, safeName, shellWord } from '../../core/safe-text.ts';
import { formatDuration, MINUTE_MS, plural } from '../../core/units.ts';
import { isOnChart } from '../../signals/charts.ts';
import type { Observation, WatchedContainer } from '../../signals/observation.ts';
import { hourGain, isGrowing, totalUsage, type Usage } from '../../signals/usage.ts';
import { describeSize } from '../wording.ts';
import { type CulpritDraft, type Finder, topRanked } from './finder.ts';
import { type Candidate, EASE, memoryScore } from './memory/candidate.ts';

/** Below this share of a core, a container is taken to be unused. */
const UNUSED_CORES = 0.02;
/** From this many, idle copies of an image are a pile, with one fix. Fewer may each serve a project. */
const PILE = 8;
/** A copy holds at most this many times what the middle one does. */
const COPY_SPREAD = 1.5;
/** Shares of what all containers hold. To gain the first within about an hour explains the trouble. The second may. */
const LEAK_SHARE = 0.1;
const SLOW_LEAK_SHARE = 0.01;
/** A container that grows slowly takes the blame off a pile only from this share of the pile's size. */
const RIVAL_SHARE = 0.25;

const STOP_THEM: Fix = {
  action: 'stop-container',
  text: 'stop them if you made them; else ask the person',
  personText: 'stop them if nothing needs them',
};

/** A name that begins with a dash would be read as an option. */
const nameOf = ({ name }: WatchedContainer): string => safeName(name, CONTAINER_NAME_LIMIT).replace(/^-/, '_');

const isUnused = ({ cores }: Usage): boolean => cores < UNUSED_CORES;

/** The first words of the names that Docker and Podman make up. */
const GENERATED_NAME = new RegExp(
  `^(${`admiring adoring affectionate agitated amazing angry awesome beautiful blissful bold boring brave busy charming
    clever compassionate competent condescending confident cool cranky crazy dazzling determined distracted dreamy eager
    ecstatic elastic elated elegant eloquent epic exciting fervent festive flamboyant focused friendly frosty funny
    gallant gifted goofy gracious great happy hardcore heuristic hopeful hungry infallible inspiring intelligent
    interesting jolly jovial keen kind laughing loving lucid magical modest musing mystifying naughty nervous nice nifty
    nostalgic objective optimistic peaceful pedantic pensive practical priceless quirky quizzical recursing relaxed
    reverent romantic sad serene sharp silly sleepy stoic strange stupefied suspicious sweet tender thirsty trusting
    unruffled upbeat vibrant vigilant vigorous wizardly wonderful xenodochial youthful zealous zen`.replace(
    /\s+/g,
    '|',
  )})_[a-z]+\\d?$`,
);

/** A number, or a hexadecimal or random id, within a name. */
const SERIAL = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?<=[-_.])([a-f]{6,}|[a-z\d]*\d[a-z\d]*)(?![a-z\d])|\d+/gi;

/** The same for copies whose names were made up, or differ only by a serial. A name that somebody chose is its own. */
const familyOf = ({ name, image }: WatchedContainer): string =>
  `${image}/${GENERATED_NAME.test(name) ? '' : name.replace(SERIAL, '#')}`;

/** Many small copies of one image that nobody uses are one trouble. Any other container stands alone. */
function pilesOf(running: WatchedContainer[]): WatchedContainer[][] {
  const slowLeakBytes = SLOW_LEAK_SHARE * totalUsage(running).bytes;
  const isOutgrown = (like: WatchedContainer[]): boolean => {
    const pile = totalUsage(like);
    const rivals = running.filter((one) => !like.includes(one) && one.bytes > RIVAL_SHARE * pile.bytes);
    return rivals.some((one) => hourGain(one) > Math.max(slowLeakBytes, hourGain(pile)));
  };
  const piles = [...groupBy(running.filter(isUnused), familyOf).values()]
    .map((like) => {
      const medianBytes = like.map(({ bytes }) => bytes).sort((a, b) => a - b)[like.length >> 1] as number;
      return like.filter(({ bytes }) => bytes <= COPY_SPREAD * medianBytes);
    })
    .filter((like) => like.length >= PILE && !isOutgrown(like));
  const piled = new Set(piles.flat());
  return [...piles, ...running.filter((container) => !piled.has(container)).map((container) => [container])];
}

export function containerCandidates({ containers }: Observation): Candidate[] {
  const piles = pilesOf(containers.filter(({ bytes }) => bytes > 0)).map((like) => ({ like, usage: totalUsage(like) }));
  const all = totalUsage(containers);
  // While one grows to a real share of the whole, those that stand still are not the cause.
  const isLeaking = (usage: Usage): boolean => isGrowing(usage) && hourGain(usage) > LEAK_SHARE * all.bytes;
  const hasLeak = piles.some(({ usage }) => isLeaking(usage));
  return piles
    .filter(({ usage }) => !hasLeak || isGrowing(usage))
    .map(({ like, usage }) => ({
      score: memoryScore(usage, like.every(isUnused) ? EASE.unusedContainer : EASE.container),
      members: [],
      blame: () => blameContainers(like, usage),
    }));
}

function blameContainers(containers: WatchedContainer[], usage: Usage): CulpritDraft {
  const first = containers[0] as WatchedContainer;
  const { name, image = name } = first;
  const names = containers.map(nameOf);
  const isOne = names.length === 1;
  const what = isOne
    ? `container ${quoteName(name, CONTAINER_NAME_LIMIT)}`
    : `${names.length} idle containers of image ${quoteName(image)}`;
  const command = `docker stop ${names.map(shellWord).join(' ')}`;
  return {
    key: isOne ? `container/${name}` : `containers/${familyOf(first)}`,
    text: `${what}: ${describeSize(usage)}`,
    fix: isOne ? makeFix('stop-container', command) : { ...STOP_THEM, command },
    members: [],
    containers: names,
    freesBytes: Math.round(usage.bytes),
  };
}

function blameRestarting(container: WatchedContainer, at: number): CulpritDraft {
  const name = nameOf(container);
  const { restartedAt } = container;
  const lately = `the last ${formatDuration(at - (restartedAt.at(-1) as number))} ago`;
  return {
    key: `restarts/${container.name}`,
    text: `container ${quoteName(name, CONTAINER_NAME_LIMIT)}: ${plural(restartedAt.length, 'restart')} seen within the hour, ${lately}`,
    fix: makeFix('read-logs', `docker logs --tail 50 ${shellWord(name)}`),
    members: [],
    containers: [name],
  };
}

export const findDockerCulprits: Finder = (observation, alert) => {
  const { at, containers } = observation;
  if (isOnChart(alert, 'docker_restarts')) {
    // Each restart counts for less as it ages, so one that loops now outranks one that has been mended.
    const looping = ({ restartedAt }: WatchedContainer): number =>
      sumOf(restartedAt, (then) => Math.exp((then - at) / MINUTE_MS));
    return topRanked(containers, looping).map((container) => blameRestarting(container, at));
  }
  return topRanked(containerCandidates(observation), ({ score }) => score).map(({ blame }) => blame(true));
};
