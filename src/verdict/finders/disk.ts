import { basename } from 'node:path';
import { printable, safeName, shellWord } from '../../model/safe-text.ts';
import { formatBytes } from '../../model/units.ts';
import type { Fix } from '../../model/verdict.ts';
import { type Group, makeGroup } from '../../signals/groups.ts';
import type { Observation, WatchedFile } from '../../signals/observation.ts';
import { growthPerSecond } from '../../signals/usage.ts';
import { ownerOf } from '../accuse.ts';
import { fixFor } from '../fixes.ts';
import { type Finder, leaders, type Scene, type Suspect } from '../suspect.ts';
import { describeSize, nameGroup } from '../wording.ts';
import { findBusyWork } from './cpu.ts';

/** A file that would take the free space within this time is a flood. */
const FLOOD_SECONDS = 3600;
/** A file is worth naming when its size and this many seconds of its growth come to half of the free space. */
const FORESIGHT_SECONDS = 6 * 3600;
/** Any other path could carry words or shell syntax into a prompt, so it is in no command. */
const PLAIN_PATH = /^\/[\w./@+-]{1,300}$/;
const PATH_LIMIT = 1024;

export const findDiskCulprits: Finder = (scene, alert) => {
  if (alert.chart === 'mac_pressure.stall') return findBusyWork(scene);
  const { files, readings } = scene.observation;
  const freeBytes = readings.disk?.freeBytes ?? 0;
  const weight = (file: WatchedFile): number => file.bytes + growthPerSecond(file) * FORESIGHT_SECONDS;
  const heavy = files.filter((file) => weight(file) >= freeBytes / 2);
  const suspects = leaders(heavy, weight).map((file) => accuseFile(file, scene, freeBytes));
  return suspects.length > 0 ? suspects : [accuseDisk(scene.observation)];
};

/** The writer alone: the rest of its group may be doing wanted work. */
function writerOf({ reading }: WatchedFile, groups: Group[]): Group | undefined {
  for (const { key, role, members } of groups) {
    const writer = members.find((member) => member.reading.pid === reading.writer);
    if (writer) return makeGroup(key, role, [writer]);
  }
  return undefined;
}

function accuseFile(file: WatchedFile, { observation, groups }: Scene, freeBytes: number): Suspect {
  const { path, deleted } = file.reading;
  const { uid } = observation.host;
  const writer = writerOf(file, groups);
  const isFlood = growthPerSecond(file) * FLOOD_SECONDS > freeBytes;
  const writerFix = writer && fixFor(writer, { uid, isRunaway: isFlood || !!deleted });
  const by = writer ? `, ${deleted ? 'held open' : 'written'} by ${nameGroup(writer, uid)}` : '';
  return {
    key: `file/${path}`,
    text: `${deleted ? 'deleted file' : 'file'} ${safeName(basename(path))}${by}: ${describeSize(file)}`,
    fix: fixForFile(file, writerFix),
    members: writer?.members ?? [],
    owner: writer && ownerOf(writer.members),
    freesBytes: file.bytes,
    file: printable(path, PATH_LIMIT),
  };
}

function fixForFile({ reading: { path, deleted } }: WatchedFile, writerFix: Fix | undefined): Fix {
  // A deleted file has no name to remove: its space comes back when its last holder ends.
  if (deleted && writerFix) return writerFix;
  if (deleted) return { action: 'ask-person', text: 'ask the person to restart the program that holds it open' };
  const empty = PLAIN_PATH.test(path) ? `: > ${shellWord(path)}` : undefined;
  if (writerFix?.action === 'kill') {
    return { action: 'kill', text: `end the writer, then empty the file${empty ? ` with \`${empty}\`` : ''}` };
  }
  const text = 'stop what writes it and empty it, if it is yours; else ask the person';
  return { action: 'remove-file', text, command: empty };
}

function accuseDisk({ readings: { disk, docker } }: Observation): Suspect {
  const space = disk ? `${formatBytes(disk.freeBytes)} free of ${formatBytes(disk.totalBytes)}` : 'not measured';
  const text = 'delete build output and caches that you made, and ask the person about the rest';
  return {
    key: 'disk',
    text: `the disk: ${space}, and no one file explains it`,
    // The build cache is the only thing of Docker's that is never someone's data.
    fix: { action: 'free-disk', text, command: docker && 'docker builder prune --force' },
    members: [],
  };
}
