import {
  closeSync,
  constants,
  fstatSync,
  linkSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { Cadence } from '../core/cadence.ts';
import { tryLook } from '../core/errors.ts';
import { MINUTE_MS } from '../core/units.ts';
import { writeAtomically, writeWithMode } from '../store/files.ts';

/** A container that mounts the folder may run as another user. The home above it keeps local users out. */
const READABLE = 0o644;

/**
 * A published file that can still be replaced on a full disk. Two spares are allocated while there is room. They are
 * overwritten and linked into place in turn, so that no block is ever freed for the program that fills the disk.
 */
export class PublishedFile {
  private readonly spares: string[];
  private spareChecks = new Cadence();

  constructor(
    private readonly path: string,
    spareFolder: string,
    private readonly spareBytes: number,
  ) {
    this.spares = [1, 2].map((number) => join(spareFolder, `${basename(path)}.spare${number}`));
  }

  /** Throws only when no way of writing is left. */
  write(text: string): void {
    try {
      writeAtomically(this.path, text, READABLE);
    } catch {
      this.spareChecks = new Cadence();
      if (!this.tryThroughSpare(text)) this.writeAtAnyCost(text);
      return;
    }
    this.allocateSpares();
  }

  /** For a text as long as the last, where a mix of the two does no harm. To replace a file makes ext4 write to the disk. */
  overwrite(text: string): void {
    const isDone = tryLook(() => {
      const fd = openSync(this.path, constants.O_WRONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
      try {
        return fstatSync(fd).size === text.length && writeSync(fd, text, 0) === text.length;
      } finally {
        closeSync(fd);
      }
    });
    if (isDone) this.allocateSpares();
    else this.write(text);
  }

  private allocateSpares(): void {
    if (!this.spareChecks.isDue(performance.now(), MINUTE_MS)) return;
    try {
      for (const spare of this.spares) {
        if (statSync(spare, { throwIfNoEntry: false })?.size === this.spareBytes) continue;
        writeWithMode(spare, Buffer.alloc(this.spareBytes, ' '), READABLE);
      }
      this.spareChecks.mark(performance.now());
    } catch {
      // The next write tries again.
    }
  }

  private tryThroughSpare(text: string): boolean {
    const draft = `${this.path}.draft`;
    try {
      // The one with a second link is the published file.
      const spare = this.spares.find((path) => statSync(path).nlink === 1);
      if (!spare || Buffer.byteLength(text) > this.spareBytes) return false;
      const padded = Buffer.alloc(this.spareBytes, ' ');
      padded.write(text);
      writeFileSync(spare, padded, { flag: 'r+' });
      rmSync(draft, { force: true });
      linkSync(spare, draft);
      renameSync(draft, this.path);
      return true;
    } catch {
      return false;
    }
  }

  private writeAtAnyCost(text: string): void {
    try {
      // A copy-on-write file system such as APFS needs free blocks even to overwrite.
      for (const spare of this.spares) rmSync(spare, { force: true });
      writeAtomically(this.path, text, READABLE);
    } catch {
      // A torn or empty file reads as UNKNOWN, which is better than a light that no longer holds.
      writeFileSync(this.path, text);
    }
  }
}
