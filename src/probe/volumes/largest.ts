// Searches a volume for what takes its room. Not with `du`: that has no bound, and gives nothing when it is cut short.
import type { Dirent, Stats } from 'node:fs';
import { lstat, opendir, readdir, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { firstOfEach } from '../../core/lists.ts';
import type { Holder } from '../../core/snapshot.ts';
import { SECOND_MS } from '../../core/units.ts';
import { isInside } from '../../store/files.ts';
import type { Mounts } from './mounts.ts';
import type { Place } from './places.ts';

const BOUNDS = {
  ms: 15 * SECOND_MS,
  entries: 200_000,
  /** So that one folder does not take the whole search. */
  entriesOfFolder: 50_000,
  /** These two bound the memory that a search takes. */
  waitingFolders: 10_000,
  holders: 2000,
  /** How deep in a project a build folder is looked for. */
  depth: 5,
  /** Folders read at once, and entries of each. If the volume dies meanwhile, every call under way keeps a thread. */
  width: 1,
};
const LISTED = 4;
const BLOCK_BYTES = 512;

/** A name is only a hint: no fix may rely on it. */
const BUILD =
  /^(node_modules|target|_?build|\.build|dist|out|\.next|\.nuxt|\.?venv|\.tox|Pods|DerivedData|cmake-build-.*)$/;
const CACHE = /^(\..*cache|\.turbo|\.gradle|\.terraform|\.pnpm-store)$/;

interface Folder {
  path: string;
  /** Those for which its content counts. With none, it is a project's own, and is only looked through. */
  holders: Holder[];
  depth: number;
  /** The folder at or above it whose queue it waits in. */
  lane: string;
}

/**
 * Each top folder and build folder has a queue, and they take turns. So when the search is cut short, a few large
 * files have been found, however many small ones lie beside them.
 */
class Search {
  readonly holders: Holder[] = [];
  private readonly lanes = new Map<string, Folder[]>();
  private readonly roots = new Set<string>();
  private readonly linked = new Set<string>();
  private readonly endsAt: number;
  private entries = 0;
  private waiting = 0;

  constructor(
    private readonly mounts: Mounts,
    private readonly places: Place[],
    private readonly devices: number[],
    private readonly bounds: typeof BOUNDS,
  ) {
    this.endsAt = performance.now() + bounds.ms;
  }

  async run(): Promise<void> {
    const checkouts = new Set<string | undefined>();
    for (const { path, kind } of this.places)
      if (kind !== 'wide') this.addRoot(path, kind === 'temporary' ? 'whole' : undefined);
    for (const { path, kind } of this.places) if (kind === 'project') checkouts.add(await this.addCheckoutOf(path));
    for (const checkout of checkouts) if (checkout) await this.addWorktreesOf(checkout).catch(() => {});
    const visit = async (folder: Folder): Promise<void> => {
      if (this.isOver() || !(await this.read(folder).catch(() => false))) cutShort(folder.holders);
    };
    while (this.waiting > 0) {
      const turns = Array.from({ length: Math.min(this.waiting, this.bounds.width) }, () => this.next());
      await Promise.all(turns.map(visit));
    }
  }

  private next(): Folder {
    const [lane, queue] = this.lanes.entries().next().value as [string, Folder[]];
    this.lanes.delete(lane);
    if (queue.length > 1) this.lanes.set(lane, queue);
    this.waiting--;
    return queue.shift() as Folder;
  }

  /** When too many wait, a queue keeps only its share. */
  private enqueue(folder: Folder): void {
    const queue = this.lanes.get(folder.lane) ?? [];
    const most = this.bounds.waitingFolders;
    if (this.waiting >= most && (queue.length + 1) * this.lanes.size >= most) cutShort(folder.holders);
    else {
      queue.push(folder);
      this.lanes.set(folder.lane, queue);
      this.waiting++;
    }
  }

  private isOver(): boolean {
    return this.entries >= this.bounds.entries || performance.now() > this.endsAt;
  }

  private isWide(path: string): boolean {
    return path === '/' || this.places.some((place) => place.kind === 'wide' && isInside(place.path, path));
  }

  private addRoot(path: string, kind?: Holder['kind']): void {
    if (this.roots.has(path)) return;
    this.roots.add(path);
    this.enqueue({ path, holders: kind ? this.newHolder(path, kind) : [], depth: 0, lane: path });
  }

  private newHolder(path: string, kind: Holder['kind']): Holder[] {
    if (this.holders.length >= this.bounds.holders) return [];
    this.holders.push({ path, kind, bytes: 0, files: 0 });
    return this.holders.slice(-1);
  }

  /** A session may work deep in a checkout, or in one of its worktrees. Returns the main checkout. */
  private async addCheckoutOf(project: string): Promise<string | undefined> {
    for (let top = project; !this.isWide(top); top = dirname(top)) {
      const inGit = (...path: string[]) => this.mounts.lstat(join(top, '.git', ...path)).catch(() => undefined);
      const git = await inGit();
      // An agent's sandbox leaves a `.git` with no repository in the folders that it may write to, such as /tmp.
      if (!git || (git.isDirectory() && !(await inGit('HEAD')))) continue;
      this.addRoot(top);
      if (git.isDirectory()) return top;
      const [, main] = /^(.+)\/\.git\/worktrees\/[^/]+$/.exec((await readPointer(join(top, '.git'))) ?? '') ?? [];
      if (main && (await this.isPlainFolder(main))) this.addRoot(main);
      return main;
    }
    return undefined;
  }

  /** Git lists them, wherever they are. One in which a session works is a root already, as a project. */
  private async addWorktreesOf(checkout: string): Promise<void> {
    const list = join(checkout, '.git', 'worktrees');
    if (!(await this.isPlainFolder(list))) return;
    for (const name of (await readdir(list)).slice(0, this.bounds.holders)) {
      const git = this.isOver() ? undefined : await readPointer(join(list, name, 'gitdir'));
      if (git && (await this.isPlainFolder(dirname(git)))) this.addRoot(dirname(git), 'worktree');
    }
  }

  /** It exists, on this volume, no link leads to it, and it is not all of somebody's files. */
  private async isPlainFolder(path: string): Promise<boolean> {
    const found = this.isWide(path) ? undefined : await this.mounts.locate(path).catch(() => undefined);
    return found?.path === path && !found.isMissing && this.devices.includes(found.device);
  }

  /** Returns whether it read all of the folder. */
  private async read(folder: Folder): Promise<boolean> {
    const batch: Dirent[] = [];
    const measureBatch = () => Promise.all(batch.splice(0).map((entry) => this.measure(folder, entry)));
    let count = 0;
    for await (const entry of await opendir(folder.path, { bufferSize: 64 })) {
      if (this.isOver() || ++count > this.bounds.entriesOfFolder) return false;
      this.entries++;
      if (folder.holders.length === 0 && (!entry.isDirectory() || entry.name === '.git')) continue;
      if (batch.push(entry) === this.bounds.width) await measureBatch();
    }
    await measureBatch();
    return true;
  }

  private async measure(folder: Folder, entry: Dirent): Promise<void> {
    const path = `${folder.path}/${entry.name}`;
    // A folder may be the mount point of a volume that is dead.
    const stats = await (entry.isDirectory() ? this.mounts.lstat(path) : lstat(path)).catch(() => undefined);
    if (!stats || this.roots.has(path)) cutShort(folder.holders);
    else if (this.devices.includes(stats.dev)) this.count(folder, path, entry.name, stats);
  }

  private count({ holders: above, depth, lane }: Folder, path: string, name: string, stats: Stats): void {
    if (stats.nlink > 1 && !stats.isDirectory()) {
      const id = `${stats.dev}:${stats.ino}`;
      if (this.linked.has(id)) return;
      this.linked.add(id);
    }
    const kind = above.length === 0 ? kindOf(name) : depth === 0 && above[0]?.kind === 'whole' && 'temporary';
    const holders = kind ? [...above, ...this.newHolder(path, kind)] : above;
    for (const holder of holders) {
      holder.bytes += stats.blocks * BLOCK_BYTES;
      holder.files++;
    }
    if (!stats.isDirectory() || (holders.length === 0 && depth + 1 >= this.bounds.depth)) return;
    this.enqueue({ path, holders, depth: depth + 1, lane: kind || depth === 0 ? path : lane });
  }
}

/** The path that one of git's small files leads to. */
async function readPointer(file: string): Promise<string | undefined> {
  const stats = await lstat(file).catch(() => undefined);
  const text = stats?.isFile() && stats.size <= 4096 ? await readFile(file, 'utf8').catch(() => '') : '';
  return text ? resolve(dirname(file), text.replace(/^gitdir: /, '').trim()) : undefined;
}

const kindOf = (name: string): Holder['kind'] | false => (BUILD.test(name) ? 'build' : CACHE.test(name) && 'cache');

function cutShort(holders: Holder[]): void {
  for (const holder of holders) holder.atLeast = true;
}

/** The few that have most bytes, and the few that have most files. It follows no link, and stays on `devices`. */
export async function findLargest(
  mounts: Mounts,
  places: Place[],
  devices: number[],
  bounds: Partial<typeof BOUNDS> = {},
): Promise<Holder[]> {
  const search = new Search(mounts, places, devices, { ...BOUNDS, ...bounds });
  await search.run();
  const most = (measure: 'bytes' | 'files'): Holder[] =>
    search.holders.toSorted((a, b) => b[measure] - a[measure]).slice(0, LISTED);
  return firstOfEach([...most('bytes'), ...most('files')], ({ path }) => path);
}
