import { readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../core/errors.ts';
import { isRuleFile } from '../rules/parser/load.ts';
import { writeAtomically } from '../store/files.ts';

/** Differs after any save of the file, or of a file in the folder. Links are followed, as the loaders do. */
export function stampOf(path: string, isTop = true): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return 'missing';
    if (!stats.isDirectory() || !isTop) return `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    return confFilesIn(path)
      .map((file) => `${file} ${stampOf(file, false)}`)
      .join('\n');
  } catch (error) {
    return messageOf(error);
  }
}

function confFilesIn(folder: string): string[] {
  const names = readdirSync(folder).filter(isRuleFile);
  return names.map((name) => join(folder, name));
}

function copy(from: string, to: string): void {
  const stats = statSync(from, { throwIfNoEntry: false });
  // Drafted first, so that a full disk leaves the older copy.
  const draft = `${to}.draft`;
  const files = stats ? confFilesIn(from) : [];
  rmSync(draft, { recursive: true, force: true });
  for (const file of files) writeAtomically(join(draft, basename(file)), readFileSync(file));
  rmSync(to, { recursive: true, force: true });
  if (files.length > 0) renameSync(draft, to);
}

export interface Source<T> {
  /** The user's folder. It may be missing. */
  path: string;
  /** Where a copy is kept of its last good state. */
  lastGoodPath: string;
  /** What stays in force, such as `rules`. */
  noun: string;
  load(path: string): T | Promise<T>;
  /** For when nothing of the user's has ever been good. */
  fallback(): T;
}

/** The user's settings as last saved, or their last good state while they are broken. */
export class Reloading<T> {
  value: T;
  /** Names the file and the line while the settings are broken. */
  notice: string | undefined;
  private readonly source: Source<T>;
  private stamp: string | undefined;

  private constructor(source: Source<T>, value: T) {
    this.source = source;
    this.value = value;
  }

  static async open<T>(source: Source<T>): Promise<Reloading<T>> {
    let lastGood: T;
    try {
      lastGood = await source.load(source.lastGoodPath);
    } catch {
      lastGood = source.fallback();
    }
    const reloading = new Reloading(source, lastGood);
    await reloading.refresh();
    return reloading;
  }

  /** Returns whether the value changed. */
  async refresh(): Promise<boolean> {
    const { path, noun, load } = this.source;
    const stamp = stampOf(path);
    if (stamp === this.stamp) return false;
    this.stamp = stamp;
    const before = JSON.stringify(this.value);
    try {
      this.value = await load(path);
      this.notice = undefined;
      if (stampOf(path) === stamp) this.keepCopy();
    } catch (error) {
      this.notice = `${messageOf(error).replace(/\.$/, '')}. Keeping the last good ${noun}.`;
    }
    return JSON.stringify(this.value) !== before;
  }

  private keepCopy(): void {
    try {
      copy(this.source.path, this.source.lastGoodPath);
    } catch {
      // The copy only matters to a restart while the settings are broken.
    }
  }
}
