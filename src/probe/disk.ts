import { statSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf } from '../core/errors.ts';
import type { DiskReading } from '../core/snapshot.ts';

export interface Volume {
  disk: DiskReading;
  device: number;
}

/** The volume that holds `path`, or would. Free is what the user may take, so it leaves out root's reserve. */
export async function readVolume(path: string): Promise<Volume> {
  try {
    const { bsize, blocks, bavail } = await statfs(path);
    if (!(blocks > 0 && bsize > 0)) throw new Error(`the file system of ${path} reports no size`);
    return {
      disk: { totalBytes: blocks * bsize, freeBytes: Math.max(0, bavail) * bsize },
      // The volume has just answered, so this is not worth a second trip through the thread pool.
      device: statSync(path).dev,
    };
  } catch (error) {
    const isMissing = codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
    if (!isMissing || dirname(path) === path) throw error;
    return readVolume(dirname(path));
  }
}
