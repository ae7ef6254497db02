import { basename } from 'node:path';
import { isClientOutput } from '../../clients/index.ts';
import { askPerson, type Fix, isKill, makeFix } from '../../core/fix.ts';
import { printable, quoteName, shellWord } from '../../core/safe-text.ts';
import { formatBytes } from '../../core/units.ts';
import { isOnChart } from '../../signals/charts.ts';
import { type Group, makeGroup } from '../../signals/groups.ts';
import type { Observation, WatchedFile } from '../../signals/observation.ts';
import { growthPerSecond } from '../../signals/usage.ts';
import { fixFor, withConsent } from '../fixes.ts';
import { describeSize, nameGroup } from '../wording.ts';
import { findBusyWork } from './cpu.ts';
import { type CulpritDraft, type Finder, type GroupedObservation, ownerOf, topRanked } from './finder.ts';

/** A file that would take the free space within this time is a flood. */
const FLOOD_SECONDS = 3600;
/** A file is worth naming when its size and this many seconds of its growth come to half of the free space. */
const FORESIGHT_SECONDS = 6 * 3600;
/** Any other path could carry words or shell syntax into a prompt, so it is in no command. */
const PLAIN_PATH = /^\/[\w./@+-]{1,300}$/;
const PATH_LIMIT = 1024;
const LOG_NAME = /\.(log|out|output|err)$/;

export const findDiskCulprits: Finder = (observation, alert) => {
  if (isOnChart(alert, 'stall')) return findBusyWork(observation);
  const { files, readings } = observation;
  const freeBytes = readings.disk?.freeBytes ?? 0;
  const weight = (file: WatchedFile): number => file.bytes + growthPerSecond(file) * FORESIGHT_SECONDS;
  const heavy = files.filter((file) => weight(file) >= freeBytes / 2);
  const drafts = topRanked(heavy, weight).map((file) => blameFile(file, observation, freeBytes));
  return drafts.length > 0 ? drafts : [blameDisk(observation)];
};

/** The writer alone: the rest of its group may be doing wanted work. */
function writerOf({ reading }: WatchedFile, groups: Group[]): Group | undefined {
  for (const { key, role, members } of groups) {
    const writer = members.find((member) => member.reading.pid === reading.writer);
    if (writer) return makeGroup(key, role, [writer]);
  }
  return undefined;
}

function blameFile(
  file: WatchedFile,
  { machine: { uid }, groups }: GroupedObservation,
  freeBytes: number,
): CulpritDraft {
  const { path, deleted } = file.reading;
  const writer = writerOf(file, groups);
  const isFlood = growthPerSecond(file) * FLOOD_SECONDS > freeBytes;
  // What writes a database, a video or a download is doing its job, however fast.
  const isLog = isClientOutput(path) || LOG_NAME.test(path);
  const writerFix = writer && fixFor(writer, isLog && (isFlood || !!deleted));
  const by = writer ? `, ${deleted ? 'held open' : 'written'} by ${nameGroup(writer, uid)}` : '';
  return {
    key: `file/${path}`,
    text: `${deleted ? 'deleted file' : 'file'} ${quoteName(basename(path))}${by}: ${describeSize(file)}`,
    fix: fixForFile(file, writer, writerFix),
    members: writer?.members ?? [],
    owner: writer && ownerOf(writer.members),
    freesBytes: file.bytes,
    file: printable(path, PATH_LIMIT),
  };
}

/** Only a client's own output is ever emptied: any other file may be somebody's work, whatever it is called. */
function fixForFile({ reading: { path, deleted } }: WatchedFile, writer?: Group, writerFix?: Fix): Fix {
  // A deleted file has no name to remove: its space comes back when its last holder ends.
  if (deleted) return writerFix ?? askPerson('restart the program that holds it open');
  const empty = isClientOutput(path) && PLAIN_PATH.test(path) ? `: > ${shellWord(path)}` : undefined;
  if (writerFix && isKill(writerFix)) {
    return {
      action: 'kill',
      text: empty ? `end the writer, then empty the file with \`${empty}\`` : 'end the writer, and keep the file',
    };
  }
  const fix = isClientOutput(path)
    ? makeFix('remove-file', empty)
    : askPerson(writer ? 'make room for the file, or stop what writes it' : 'move the file, or make room for it');
  return writer ? withConsent(fix, writer) : fix;
}

function blameDisk({ readings: { disk, docker } }: Observation): CulpritDraft {
  const space = disk ? `${formatBytes(disk.freeBytes)} free of ${formatBytes(disk.totalBytes)}` : 'not measured';
  return {
    key: 'disk',
    text: `the disk: ${space}, and no one file explains it`,
    // The build cache is the only thing of Docker's that is never someone's data.
    fix: makeFix('free-disk', docker && 'docker builder prune --force'),
    members: [],
  };
}
