import { askPerson, type Fix, makeFix } from '../../core/fix.ts';
import { groupBy, median, sumOf } from '../../core/lists.ts';
import { CONTAINER_NAME_LIMIT, quoteName, safeName, shellWord } from '../../core/safe-text.ts';
import { formatBytes, formatDuration, MINUTE_MS, plural } from '../../core/units.ts';
import { isOnChart } from '../../signals/charts.ts';
import type { Observation, WatchedContainer } from '../../signals/observation.ts';
import { hourGain, isGrowing, totalUsage, type Usage } from '../../signals/usage.ts';
import { hasEased } from '../easing.ts';
import { describeSize } from '../wording.ts';
import { type CulpritDraft, type Finder, isRealShare, spreadThin, topRanked } from './finder.ts';
import { type Candidate, EASE, memoryScore } from './memory/candidate.ts';
import { likeLeakers } from './memory/together.ts';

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
/** The least of the VM that an alert is taken to be about. */
const LEAST_SHARE = 0.5;
/** A container that has stayed up for this long no longer loops. */
const MENDED_MS = 10 * MINUTE_MS;

const STOP_SOME = askPerson(
  'stop the containers that are not needed; each loses what is in its memory, or all under --rm',
);
/** A name that begins with a dash would be read as an option. */
const nameOf = ({ name }: { name: string }): string => safeName(name, CONTAINER_NAME_LIMIT).replace(/^-/, '_');

const STOP_THEM: Fix = {
  action: 'stop-container',
  text: 'stop them if you made every one and nothing needs them or what is in their memory; else ask the person',
  personText: 'stop them if nothing needs any of them or what is in their memory',
};
const STOP_DELETES: Fix = {
  action: 'stop-container',
  text: 'stopping deletes the data inside (--rm or tmpfs): stop only what you made and nothing needs; else ask the person',
  personText:
    'stopping deletes the data inside (--rm or tmpfs): copy out what is needed, and stop only what nothing uses',
};

/** By id, since the reader's `docker` may talk to another engine, where the name is another container's. */
function stopFix(containers: WatchedContainer[]): Fix {
  if (containers.some(({ stopDeletes }) => stopDeletes)) return STOP_DELETES;
  const targets = containers.map((one) => shellWord(nameOf({ name: one.id ?? one.name })));
  return {
    ...(containers.length > 1 ? STOP_THEM : makeFix('stop-container')),
    command: `docker stop ${targets.join(' ')}`,
  };
}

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

interface Copies {
  key: string;
  like: WatchedContainer[];
  /** What several have in common, besides their image. */
  state?: 'idle' | 'growing';
}

/** Copies of one image are one trouble if they are many, small and unused, or grow alike. Any other stands alone. */
function pilesOf(running: WatchedContainer[]): Copies[] {
  const slowLeakBytes = SLOW_LEAK_SHARE * totalUsage(running).bytes;
  const isOutgrown = (like: WatchedContainer[]): boolean => {
    const pile = totalUsage(like);
    const rivals = running.filter((one) => !like.includes(one) && one.bytes > RIVAL_SHARE * pile.bytes);
    return rivals.some((one) => hourGain(one) > Math.max(slowLeakBytes, hourGain(pile)));
  };
  const piles = [...groupBy(running.filter(isUnused), familyOf).values()]
    .map((like) => {
      const medianBytes = median(like.map(({ bytes }) => bytes));
      return like.filter(({ bytes }) => bytes <= COPY_SPREAD * medianBytes);
    })
    .filter((like) => like.length >= PILE && !isOutgrown(like));
  const piled = new Set(piles.flat());
  const rest = running.filter((container) => !piled.has(container));
  const leakers = [...groupBy(rest, ({ name, image = name }) => image)].flatMap(([image, copies]): Copies[] => {
    const like = likeLeakers(copies, (copy) => copy);
    return like.length > 1 ? [{ key: `containers/growing/${image}`, like, state: 'growing' }] : [];
  });
  const alone = rest.filter((container) => !leakers.some(({ like }) => like.includes(container)));
  return [
    ...piles.map(
      (like): Copies => ({ key: `containers/${familyOf(like[0] as WatchedContainer)}`, like, state: 'idle' }),
    ),
    ...leakers,
    ...alone.map((container) => ({ key: `container/${container.name}`, like: [container] })),
  ];
}

export function containerCandidates({ containers }: Observation): Candidate[] {
  const piles = pilesOf(containers.filter(({ bytes }) => bytes > 0)).map((pile) => ({
    ...pile,
    usage: totalUsage(pile.like),
  }));
  const all = totalUsage(containers);
  // While one grows to a real share of the whole, those that stand still are not the cause.
  const isLeaking = (usage: Usage): boolean => isGrowing(usage) && hourGain(usage) > LEAK_SHARE * all.bytes;
  const hasLeak = piles.some(({ usage }) => isLeaking(usage));
  return piles
    .filter(({ usage }) => !hasLeak || isGrowing(usage))
    .map(({ usage, ...pile }) => ({
      size: usage,
      score: memoryScore(usage, pile.like.every(isUnused) ? EASE.unusedContainer : EASE.container),
      members: [],
      blame: () => blameContainers(pile, usage),
    }));
}

function blameContainers({ key, like: containers, state }: Copies, usage: Usage): CulpritDraft {
  const first = containers[0] as WatchedContainer;
  const { name, image = name } = first;
  const names = containers.map(nameOf);
  const isOne = names.length === 1;
  const what = isOne
    ? `container ${quoteName(name, CONTAINER_NAME_LIMIT)}`
    : `${names.length} ${state} containers of image ${quoteName(image)}`;
  return {
    key,
    text: `${what}: ${describeSize(usage)}`,
    fix: stopFix(containers),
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
  const { at, containers, readings } = observation;
  if (isOnChart(alert, 'docker_restarts')) {
    // Each restart counts for less as it ages, so one that loops now outranks one that has been mended.
    const looping = ({ restartedAt }: WatchedContainer): number =>
      sumOf(restartedAt, (then) => Math.exp((then - at) / MINUTE_MS));
    const suspects = containers.filter(
      ({ restartedAt }) => restartedAt.length > 1 && at - (restartedAt.at(-1) as number) < MENDED_MS,
    );
    return topRanked(suspects, looping).map((container) => blameRestarting(container, at));
  }
  const { bytes, secondsAgoBytes } = totalUsage(containers);
  const whole = Math.max(bytes, secondsAgoBytes, (readings.docker?.vmBytes ?? 0) * LEAST_SHARE);
  const causes = containerCandidates(observation).filter(({ size }) => isRealShare(size.bytes, whole));
  if (causes.length > 0) return topRanked(causes, ({ score }) => score).map(({ blame }) => blame(true));
  if (bytes === 0 || hasEased('docker', bytes, whole)) return [];
  return [spreadThin('docker', formatBytes(bytes), STOP_SOME, 'containers')];
};
