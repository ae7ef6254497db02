import type { Stats } from 'node:fs';
import { lstat, stat } from 'node:fs/promises';
import { elapsedMs } from '../../core/cadence.ts';
import { MiB, SECOND_MS } from '../../core/units.ts';
import type { OpenFile } from '../../process/types.ts';
import type { Volume } from '../volumes/volume-watch.ts';

export interface WatchedFile extends Partial<OpenFile> {
  path: string;
  /** It lies where a client keeps task output and logs. */
  isAgents: boolean;
  /** Several programs hold it, and nothing shows which of them writes. */
  isShared?: boolean;
  /** The mount point of its volume, if that is watched. */
  volume?: string;
  /** At the last look. */
  seen?: { bytes: number; at: number; inode?: number };
  /** Unknown until it has been seen twice. */
  isGrowing?: boolean;
  hasGrown?: boolean;
  /** Who holds it was looked up after it began to grow. Whoever held it before may not be what fills it. */
  isWriterFresh?: boolean;
  /** What its holder had written, and its own size, when it was last seen to grow. */
  tally?: { pid: number; written: number; bytes: number };
  /** Its holder is not known to be what fills it. */
  isOnlyHeld?: boolean;
}

const MIN_BYTES = { agents: MiB, other: 16 * MiB };
const FAST_BYTES_PER_MS = MiB / SECOND_MS;

type Size = { bytes: number; device?: number; inode?: number; names?: number };

/** A sparse file takes only its blocks. A link takes nothing. */
const sizeOfStats = (stats: Stats | undefined): Size | undefined =>
  stats?.isFile()
    ? { bytes: Math.min(stats.size, stats.blocks * 512), device: stats.dev, inode: stats.ino, names: stats.nlink }
    : undefined;

async function readSize(file: WatchedFile): Promise<Size | undefined> {
  const { path, handle, bytes, device, seen } = file;
  file.bytes = undefined;
  const named = file.deleted ? undefined : sizeOfStats(await lstat(path).catch(() => undefined));
  if (named || (!handle && !file.deleted)) return named;
  if (!handle) return bytes === undefined ? undefined : { bytes, device };
  const stats = await stat(handle).catch(() => undefined);
  // The descriptor may have been closed, and its number used for another file.
  if (stats?.nlink !== 0 || (seen?.inode ?? stats.ino) !== stats.ino) return undefined;
  file.deleted = true;
  return sizeOfStats(stats);
}

/** Measures the file again. Returns whether it is still worth watching. */
export async function remeasure(file: WatchedFile, volumes: Volume[], now: () => number): Promise<boolean> {
  const { seen, isAgents } = file;
  // Without a handle, only a survey can measure a deleted file.
  if (file.deleted && !file.handle && file.bytes === undefined) return true;
  const size = await readSize(file);
  file.volume = volumes.find(({ devices }) => devices.some((device) => device === size?.device))?.reading.mount;
  if (!size || size.bytes < MIN_BYTES[isAgents ? 'agents' : 'other'] || !(isAgents || file.volume)) return false;
  // To empty a client's output would empty it under its other name too, where somebody keeps it.
  if (isAgents && (size.names ?? 0) > 1) return false;
  const at = now();
  const sinceMs = seen ? elapsedMs(seen.at, at) : Number.POSITIVE_INFINITY;
  if (sinceMs < SECOND_MS) return true;
  file.isGrowing = seen && size.bytes - seen.bytes >= FAST_BYTES_PER_MS * sinceMs;
  file.hasGrown ||= file.isGrowing;
  file.seen = { bytes: size.bytes, at, inode: size.inode };
  return true;
}

/** A deleted file and the new one under its name are two files. */
export const keyOf = ({ path, deleted }: Pick<WatchedFile, 'path' | 'deleted'>): string =>
  deleted ? `${path}\0` : path;
