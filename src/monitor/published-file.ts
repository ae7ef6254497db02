import { linkSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeAtomically, writeWithMode } from '../store/files.ts';

/** A container that mounts the folder may run as another user. The home above it keeps local users out. */
const READABLE = 0o644;

/**
 * A published file that can still be replaced on a full disk. Two spares are allocated while there is room. They are
 * overwritten and linked into place in turn, so that no block is ever freed for the program that fills the disk.
 */
export class PublishedFile {
  private readonly spares: string[];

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
      if (!this.tryThroughSpare(text)) this.writeAtAnyCost(text);
      return;
    }
    this.allocateSpares();
  }

  private allocateSpares(): void {
    try {
      for (const spare of this.spares) {
        if (statSync(spare, { throwIfNoEntry: false })?.size === this.spareBytes) continue;
        writeWithMode(spare, Buffer.alloc(this.spareBytes, ' '), READABLE);
      }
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
