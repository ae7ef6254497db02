// Asks file systems that may never answer. A call that hangs keeps one of Node's four threads for files.
import type { Stats } from 'node:fs';
import { access, constants, lstat, realpath, statfs } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { waitAtMost } from '../../core/cadence.ts';
import { codeOf } from '../../core/errors.ts';
import { hungCalls } from '../../core/hung-calls.ts';
import type { DiskReading } from '../../core/snapshot.ts';
import { isInside } from '../../store/files.ts';

const realFileSystem = { access, lstat, realpath, statfs };
export type FileSystem = typeof realFileSystem;

export interface Location {
  /** Without links. For what does not exist yet, the nearest folder above. */
  path: string;
  mount: string;
  device: number;
  isMissing?: boolean;
}

class NoAnswer extends Error {
  constructor(readonly path: string) {
    super(`${path} does not answer`);
  }
}

const PATIENCE_MS = 3000;
/** The rest of the monitor needs a thread too. */
const MAX_HUNG = 3;
/** tmpfs and ramfs, as Linux numbers them. A Mac's RAM disk is in the memory of the process that serves it. */
const IN_MEMORY = [0x01021994, 0x858458f6];

const isMissing = (error: unknown): boolean => ['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '');

export const isForbidden = (error: unknown): boolean => ['EROFS', 'EACCES', 'EPERM'].includes(codeOf(error) ?? '');

export class Mounts {
  private readonly hung = new Set<string>();

  constructor(private readonly fs: FileSystem = realFileSystem) {}

  get isExhausted(): boolean {
    return this.hung.size >= MAX_HUNG;
  }

  /** The path at or above this one whose call has still not returned. */
  hungAt(path: string): string | undefined {
    for (const hung of this.hung) if (isInside(path, hung)) return hung;
    return undefined;
  }

  /** From the root down, so that a dead mount hangs at its mount point, and only once however many paths lead into it. */
  async locate(path: string): Promise<Location> {
    const names = resolve(path).split('/').filter(Boolean);
    let found = { path: '/', mount: '/', device: (await this.lstat('/')).dev };
    for (const [n, name] of names.entries()) {
      const next = join(found.path, name);
      try {
        const stats = await this.lstat(next);
        if (stats.isSymbolicLink()) {
          return await this.locate(join(await this.ask(next, () => this.fs.realpath(next)), ...names.slice(n + 1)));
        }
        // A network volume may answer for its top folder from the cache.
        if (stats.dev !== found.device) await this.ask(next, () => this.fs.statfs(next));
        found = { path: next, mount: stats.dev === found.device ? found.mount : next, device: stats.dev };
      } catch (error) {
        if (!isMissing(error)) throw error;
        return { ...found, isMissing: true };
      }
    }
    return found;
  }

  /** Free is what the user may take, so it leaves out root's reserve. `undefined` for a volume without a size. */
  async measure({ path, mount }: Location, isSafe: boolean): Promise<(DiskReading & { mount: string }) | undefined> {
    // A folder can have a quota of its own, but it can also have been removed.
    const read = () => this.fs.statfs(path).catch(() => this.fs.statfs(mount));
    const { type, bsize, blocks, bavail, files, ffree } = await this.ask(mount, read, isSafe);
    if (!(blocks > 0 && bsize > 0)) return undefined;
    // A file system that has no count of inodes gives 0 or 1, or more free ones than there are.
    const hasInodes = files > 1 && ffree <= files;
    return {
      mount,
      inMemory: IN_MEMORY.includes(type) || undefined,
      totalBytes: blocks * bsize,
      freeBytes: Math.min(blocks, Math.max(0, bavail)) * bsize,
      ...(hasInodes && { totalInodes: files, freeInodes: ffree }),
    };
  }

  isWritable(path: string): Promise<boolean> {
    const check = (): Promise<boolean> =>
      this.fs.access(path, constants.W_OK).then(
        () => true,
        (error) => !isForbidden(error),
      );
    return this.ask(path, check);
  }

  lstat(path: string): Promise<Stats> {
    return this.ask(path, () => this.fs.lstat(path));
  }

  /** `isSafe`: the call is worth the last thread. */
  private async ask<Answer>(path: string, call: () => Promise<Answer>, isSafe = false): Promise<Answer> {
    const hung = this.hungAt(path);
    if (hung || (this.isExhausted && !isSafe)) throw new NoAnswer(hung ?? path);
    const answer = call().then((value) => ({ value }));
    const given = await waitAtMost(PATIENCE_MS, answer);
    if (given) return given.value;
    this.hung.add(path);
    hungCalls.add(answer);
    const forget = (): void => {
      this.hung.delete(path);
      hungCalls.delete(answer);
    };
    answer.then(forget, forget);
    throw new NoAnswer(path);
  }
}
