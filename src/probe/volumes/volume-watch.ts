import { Cadence, elapsedMs } from '../../core/cadence.ts';
import type { DiskReading, Holder, VolumeReading } from '../../core/snapshot.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { OnFault } from '../../process/types.ts';
import { findLargest } from './largest.ts';
import { isForbidden, type Location, type Mounts } from './mounts.ts';
import type { Place } from './places.ts';

export interface Volume {
  reading: DiskReading & { mount: string };
  /** Several where parts of it have device numbers of their own. */
  devices: number[];
  places: Place[];
}

export interface Volumes {
  home: Volume | null;
  others: Volume[];
  /** Those that did not answer. */
  silent: VolumeReading[];
}

/** `null` for a place that cannot be written to. */
type Found = Location | null;

const LOCATE_EVERY_MS = 5 * MINUTE_MS;
const SEARCH_EVERY_MS = { changed: 30 * SECOND_MS, steady: 10 * MINUTE_MS };
/** For the search of a volume in memory, which cannot hang, and of the home's, without which nothing works anyway. */
const TRUSTED_WIDTH = 8;
const CHANGED_SHARE = 0.01;
/** Two readings of one volume are a moment apart. */
const SAME_SHARE = 0.001;

const isNear = (a: DiskReading, b: DiskReading, share: number): boolean =>
  Math.abs(a.freeBytes - b.freeBytes) <= share * a.totalBytes &&
  Math.abs((a.freeInodes ?? 0) - (b.freeInodes ?? 0)) <= share * (a.totalInodes ?? 0);

/** Subvolumes of btrfs, volumes of an APFS container, and an overlay and the disk below it draw on the same space. */
const isSameSpace = (a: DiskReading, b: DiskReading): boolean =>
  !a.inMemory && !b.inMemory && a.totalBytes === b.totalBytes && isNear(a, b, SAME_SHARE);

/** Measures the volumes that hold the home and the places to which agents write, each once. */
export class VolumeWatch {
  private readonly locating = new Cadence();
  private readonly locations = new Map<string, Found>();
  private readonly inMemory = new Set<number>();
  private readonly searches = new Map<string, { at: number; reading: DiskReading; largest?: Holder[] }>();
  private isSearching = false;

  constructor(
    private readonly mounts: Mounts,
    private readonly now: () => number,
    private readonly onFault: OnFault,
  ) {}

  /** `blamed` are the mount points on which to search for what takes the room. That goes on beside the readings. */
  async read(homePath: string, places: Place[], blamed: string[]): Promise<Volumes> {
    if (this.locating.take(this.now(), LOCATE_EVERY_MS) && !this.mounts.isExhausted) this.locations.clear();
    const all: Volume[] = [];
    const silent = new Set<string>();
    const onHomeFault = (error: unknown): void => this.onFault('disk', error);
    await this.add(all, { path: homePath, kind: 'wide' }, true).catch(onHomeFault);
    const [homeVolume = null] = all;
    for (const place of places) {
      await this.add(all, place, false).catch((error) => {
        if (isForbidden(error)) this.locations.set(place.path, null);
        else silent.add(error.path ?? place.path);
      });
    }
    for (const mount of this.searches.keys()) if (!blamed.includes(mount)) this.searches.delete(mount);
    for (const volume of all.filter(({ reading }) => blamed.includes(reading.mount))) {
      volume.reading.largest = this.search(volume, volume === homeVolume || !!volume.reading.inMemory);
    }
    return {
      home: homeVolume,
      others: all.filter((volume) => volume !== homeVolume),
      silent: Array.from(silent, (mount) => ({ mount, totalBytes: null, freeBytes: null })),
    };
  }

  private async add(all: Volume[], { path, kind }: Place, isHome: boolean): Promise<void> {
    const location = await this.locate(path, isHome);
    if (!location) return;
    const { device } = location;
    let volume = all.find(({ devices }) => devices.includes(device));
    if (!volume) {
      const reading = await this.mounts.measure(location, isHome || this.inMemory.has(device));
      if (!reading && isHome) throw new Error(`the file system of ${path} reports no size`);
      if (!reading) return;
      if (reading.inMemory) this.inMemory.add(device);
      volume = all.find((other) => isSameSpace(other.reading, reading)) ?? { reading, devices: [], places: [] };
      if (volume.devices.push(device) === 1) all.push(volume);
    }
    volume.places.push({ path: location.path, kind });
  }

  private async locate(path: string, isHome: boolean): Promise<Found> {
    const known = this.locations.get(path);
    if (known !== undefined) return known;
    const location = await this.mounts.locate(path);
    const found = isHome || (!location.isMissing && (await this.mounts.isWritable(location.path))) ? location : null;
    this.locations.set(path, found);
    return found;
  }

  /** What the last search found. It starts the next when that is due and no other runs. */
  private search({ reading, devices, places }: Volume, isTrusted: boolean): Holder[] | undefined {
    const last = this.searches.get(reading.mount);
    const everyMs = SEARCH_EVERY_MS[last && isNear(last.reading, reading, CHANGED_SHARE) ? 'steady' : 'changed'];
    if (!this.isSearching && (!last || elapsedMs(last.at, this.now()) >= everyMs)) {
      const search = { at: this.now(), reading, largest: last?.largest };
      this.searches.set(reading.mount, search);
      this.isSearching = true;
      findLargest(this.mounts, places, devices, isTrusted ? { width: TRUSTED_WIDTH } : {})
        .then((largest) => Object.assign(search, { largest, at: this.now() }))
        .catch((error) => this.onFault('disk', error))
        .finally(() => {
          this.isSearching = false;
        });
    }
    return last?.largest;
  }
}
