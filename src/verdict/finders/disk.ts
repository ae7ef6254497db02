import { basename } from 'node:path';
import { isClientOutput } from '../../clients/index.ts';
import { askPerson, type Fix, isKill, makeFix } from '../../core/fix.ts';
import { largest, sumOf } from '../../core/lists.ts';
import { printable, quoteName, shellWord } from '../../core/safe-text.ts';
import { formatBytes, GiB, KiB } from '../../core/units.ts';
import { isOnChart } from '../../signals/charts.ts';
import { isLog } from '../../signals/data-flow.ts';
import { type Group, makeGroup } from '../../signals/groups.ts';
import type { Observation, WatchedFile, WatchedVolume } from '../../signals/observation.ts';
import { growthPerSecond } from '../../signals/usage.ts';
import { nameVolume } from '../../signals/volume-tracker.ts';
import { fixFor, withConsent } from '../fixes.ts';
import { describeSize, nameGroup } from '../wording.ts';
import { findBusyWork } from './cpu.ts';
import { type CulpritDraft, type Finder, type GroupedObservation, isRealShare, ownerOf, topRanked } from './finder.ts';
import { blameVolume, formatCount, PATH_LIMIT } from './volume.ts';

/** A file that would take the free space within this time is a flood. */
const FLOOD_SECONDS = 3600;
/** A file is worth naming when its size and this many seconds of its growth come to half of the free space. */
const FORESIGHT_SECONDS = 6 * 3600;
/** Where inodes are made out of free space, they run out with it, and what takes the space is then to blame. */
const FULL_SHARE = 0.01;
/** Any other path could carry words or shell syntax into a prompt, or be cut short in one, so it is in no command. */
const PLAIN_PATH = /^\/[\w./@+-]{1,200}$/;

const RESTART_HOLDER: Fix = {
  ...askPerson('restart the program that holds it open, once its work is saved'),
  command: 'lsof +L1',
};

export const findDiskCulprits: Finder = (observation, alert) => {
  if (isOnChart(alert, 'stall')) return findBusyWork(observation);
  const { volumes, volumeSlots } = observation;
  const isOfSlot = isOnChart(alert, 'volume') || isOnChart(alert, 'inodes');
  const volume = isOfSlot ? volumeSlots.get(alert.chart) : volumes.find(({ isHome }) => isHome);
  if (!volume) return isOfSlot ? [] : [blameVolume(observation, undefined, 'not measured')];
  const { freeBytes, totalBytes, freeInodes = 0, totalInodes = 0 } = volume.reading;
  const lacksSpace = freeBytes < FULL_SHARE * totalBytes && freeBytes <= freeInodes * KiB;
  if (isOnChart(alert, 'inodes') && !lacksSpace) {
    const state = `${formatCount(freeInodes)} of ${formatCount(totalInodes)} inodes free`;
    return [blameVolume(observation, volume, state, 'files')];
  }
  // On a volume with nothing free, any file would come to half of that.
  const isHeavy = (bytes: number): boolean =>
    bytes >= freeBytes / 2 && (bytes >= GiB || isRealShare(bytes, volume.bytes));
  const heavy = filesOn(volume, observation).filter((file) => isHeavy(weightOf(file)));
  const drafts = topRanked(heavy, weightOf).map((file) => blameFile(file, volume, observation));
  if (isRealShare(sumOf(heavy, weightOf), volume.bytes)) return drafts;
  return [...drafts, blameVolume(observation, volume, `${formatBytes(freeBytes)} free of ${formatBytes(totalBytes)}`)];
};

const weightOf = (file: WatchedFile): number => file.bytes + growthPerSecond(file) * FORESIGHT_SECONDS;

/** A file that does not say where it is lies on the deepest mount point above it, or else with the home. */
export function filesOn(volume: WatchedVolume, { files, volumes }: Observation): WatchedFile[] {
  return files.filter(({ reading: { path, volume: mount } }) => {
    if (mount) return mount === volume.reading.mount;
    const above = volumes.filter(({ reading }) => path.startsWith(`${reading.mount}/`));
    const deepest = largest(above, ({ reading }) => reading.mount?.length ?? 0);
    return deepest ? deepest === volume : volume.isHome;
  });
}

/** The writer alone: the rest of its group may be doing wanted work. */
function writerOf({ reading }: WatchedFile, groups: Group[]): Group | undefined {
  for (const { key, role, members } of groups) {
    const writer = members.find((member) => member.reading.pid === reading.writer);
    if (writer) return makeGroup(key, role, [writer]);
  }
  return undefined;
}

export function blameFile(
  file: WatchedFile,
  volume: WatchedVolume,
  { machine: { uid }, groups }: GroupedObservation,
): CulpritDraft {
  const { path, deleted } = file.reading;
  const { mount, freeBytes } = volume.reading;
  const where = volume.isHome ? '' : ` on ${nameVolume(volume)}`;
  const writer = writerOf(file, groups);
  const isFlood = growthPerSecond(file) * FLOOD_SECONDS > freeBytes;
  // What writes a database, a video or a download is doing its job, however fast.
  const writerFix = writer && fixFor(writer, isLog(path) && (isFlood || !!deleted));
  const by = writer ? `, ${deleted ? 'held open' : 'written'} by ${nameGroup(writer, uid)}` : '';
  return {
    key: `file/${path}`,
    text: `${deleted ? 'deleted file' : 'file'} ${quoteName(basename(path))}${where}${by}: ${describeSize(file)}`,
    fix: fixForFile(file, writer, writerFix),
    members: writer?.members ?? [],
    owner: writer && ownerOf(writer.members),
    freesBytes: file.bytes,
    file: printable(path, PATH_LIMIT),
    volume: mount && printable(mount, PATH_LIMIT),
  };
}

/** Only a client's own output is ever emptied: any other file may be somebody's work, whatever it is called. */
function fixForFile({ reading: { path, deleted } }: WatchedFile, writer?: Group, writerFix?: Fix): Fix {
  const empty = !deleted && isClientOutput(path) && PLAIN_PATH.test(path) ? `: > ${shellWord(path)}` : undefined;
  if (writerFix && isKill(writerFix)) {
    const then = empty
      ? ` (afterwards save any results, and empty the file with \`${empty}\`)`
      : deleted
        ? ''
        : ', and keep the file';
    return { action: 'kill', text: `end the writer and its pipeline unless needed${then}` };
  }
  // A deleted file has no name to remove: its space comes back when its last holder ends.
  if (deleted) return writerFix ?? RESTART_HOLDER;
  // To move a file that is in use can corrupt it, and its writer may be out of sight.
  const fix = isClientOutput(path)
    ? makeFix('remove-file', empty)
    : askPerson(`make room for the file${writer ? ', or stop its writer, which leaves it unfinished' : ''}`);
  return writer ? withConsent(fix, writer) : fix;
}
