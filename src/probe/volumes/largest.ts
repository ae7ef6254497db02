// Searches a volume for what takes its room. Not with `du`: that has no bound, and gives nothing when it is cut short.
import type { Dirent, Stats } from 'node:fs';
import { lstat, opendir, readdir, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { firstOfEach } from '../../core/lists.ts';
import type { Holder } from '../../core/snapshot.ts';
import { SECOND_MS } from '../../core/units.ts';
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
}

/** Breadth first, so that a search which is cut short has seen the top of everything. */
class Search {
  readonly holders: Holder[] = [];
  private readonly waiting: Folder[] = [];
  private readonly roots = new Set<string>();
  private readonly linked = new Set<string>();
  private readonly endsAt: number;
  private entries = 0;

  constructor(
    private readonly mounts: Mounts,
    private readonly devices: number[],
    private readonly bounds: typeof BOUNDS,
  ) {
    this.endsAt = performance.now() + bounds.ms;
  }

  async run(places: Place[]): Promise<void> {
    for (const { path, kind } of places) this.addRoot(path, kind === 'temporary' ? 'whole' : undefined);
    for (const { path, kind } of places) if (kind === 'project') await this.addWorktreesOf(path).catch(() => {});
    const visit = async (folder: Folder): Promise<void> => {
      if (this.isOver() || !(await this.read(folder).catch(() => false))) cutShort(folder.holders);
    };
    while (this.waiting.length > 0) await Promise.all(this.waiting.splice(0, this.bounds.width).map(visit));
  }

  private isOver(): boolean {
    return this.entries >= this.bounds.entries || performance.now() > this.endsAt;
  }

  private addRoot(path: string, kind?: Holder['kind']): void {
    if (this.roots.has(path)) return;
    this.roots.add(path);
    this.waiting.push({ path, holders: kind ? this.newHolder(path, kind) : [], depth: 0 });
  }

  private newHolder(path: string, kind: Holder['kind']): Holder[] {
    if (this.holders.length >= this.bounds.holders) return [];
    this.holders.push({ path, kind, bytes: 0, files: 0 });
    return this.holders.slice(-1);
  }

  /** Git lists them, wherever they are. One in which a session works is a root already, as a project. */
  private async addWorktreesOf(project: string): Promise<void> {
    const list = join(project, '.git', 'worktrees');
    if (!(await this.isPlainFolder(list))) return;
    for (const name of (await readdir(list)).slice(0, this.bounds.holders)) {
      const file = join(list, name, 'gitdir');
      const stats = await lstat(file).catch(() => undefined);
      if (!stats?.isFile() || stats.size > 4096 || this.isOver()) continue;
      const path = dirname(resolve(list, name, (await readFile(file, 'utf8')).trim()));
      if (await this.isPlainFolder(path)) this.addRoot(path, 'worktree');
    }
  }

  /** It exists, on this volume, and no link leads to it. */
  private async isPlainFolder(path: string): Promise<boolean> {
    const found = await this.mounts.locate(path).catch(() => undefined);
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

  private count({ holders: above, depth }: Folder, path: string, name: string, stats: Stats): void {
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
    if (this.waiting.length < this.bounds.waitingFolders) this.waiting.push({ path, holders, depth: depth + 1 });
    else cutShort(holders);
  }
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
  const search = new Search(mounts, devices, { ...BOUNDS, ...bounds });
  await search.run(places.filter(({ kind }) => kind !== 'wide'));
  const most = (measure: 'bytes' | 'files'): Holder[] =>
    search.holders.toSorted((a, b) => b[measure] - a[measure]).slice(0, LISTED);
  return firstOfEach([...most('bytes'), ...most('files')], ({ path }) => path);
}
