// Follows how each volume fills, and chooses the volume that each chart of space or inodes shows.
import { firstOfEach } from '../core/lists.ts';
import { quotePath } from '../core/safe-text.ts';
import type { DiskReading, Snapshot, VolumeReading } from '../core/snapshot.ts';
import { SECOND_MS } from '../core/units.ts';
import { chartIdsOf } from './charts.ts';
import type { Stock, Supply, WatchedVolume } from './observation.ts';
import type { Readings } from './readings.ts';
import type { SavedSignals } from './saved-signals.ts';
import { fillSlots } from './slots.ts';
import { followGrowth, SPANS, type Span } from './trend.ts';
import { Averager, firstSize } from './usage.ts';

/** In the contest for a slot, a tenth free is as tight as growth that would fill it in this many of its spans. */
const FORESIGHT = { share: 0.1, spans: 6 };
/** To take a slot, a volume must be this much tighter. */
const LEAD = 1.2;

const isMeasured = (reading: VolumeReading): reading is VolumeReading & DiskReading =>
  !!reading.totalBytes && reading.freeBytes !== null;

function tightness({ free, total, rates }: Stock): number {
  const gains = Object.entries(SPANS).map(
    ([span, { parts, partMs }]) => ((rates[span as Span] ?? 0) * parts * partMs) / SECOND_MS,
  );
  return Math.max(FORESIGHT.share * total, FORESIGHT.spans * Math.max(...gains)) / (free + 1);
}

export class VolumeTracker {
  list: WatchedVolume[] = [];
  byChart = new Map<string, WatchedVolume>();
  /** By chart id, for the charts' titles and the alerts' reasons. */
  subjects: Record<string, string> = {};
  /** Those that do not answer. */
  blind: string[] = [];
  private readonly slots = { bytes: chartIdsOf('volume'), inodes: chartIdsOf('inodes') };
  private last: Pick<Readings, 'disk' | 'volumes'> = {};
  private readAt?: number;

  constructor(private growth: SavedSignals['machine'] = {}) {}

  /** Returns whether there was anything new. */
  scan(fresh: Snapshot, { disk, volumes }: Readings): boolean {
    if (!fresh.disk && !fresh.volumes && disk === this.last.disk && volumes === this.last.volumes) return false;
    const { at } = fresh;
    const averager = new Averager(at, this.readAt);
    const before = this.growth;
    this.last = { disk, volumes };
    this.readAt = at;
    this.growth = {};

    const watch = (reading: DiskReading): WatchedVolume => {
      const { mount, totalBytes, freeBytes, totalInodes, freeInodes } = reading;
      const isHome = reading === disk;
      const isFresh = !!(isHome ? fresh.disk : fresh.volumes);
      const known = this.list.find((volume) => volume.reading.mount === mount);
      const stockOf = (supply: Supply, free?: number, total?: number): Stock | undefined => {
        if (!total || free === undefined) return undefined;
        const key = `${supply} ${mount ?? ''}`;
        const past = before[key] ?? {};
        this.growth[key] = past;
        // APFS, ZFS and XFS make inodes out of free space, so there the free ones go with no file being made.
        const taken = supply === 'inodes' ? total - free : -free;
        const rates = known?.stocks[supply]?.rates ?? {};
        for (const span of isFresh ? (Object.keys(SPANS) as Span[]) : []) {
          rates[span] = followGrowth(past, span, [at, taken], rates[span]);
        }
        return { free, total, rates };
      };
      const volume = known ?? { ...firstSize(totalBytes - freeBytes, false), reading, isHome, stocks: {} };
      averager.addSize(volume, totalBytes - freeBytes);
      // The home's space has charts of its own.
      const bytes = isHome ? undefined : stockOf('bytes', freeBytes, totalBytes);
      const stocks = { bytes, inodes: stockOf('inodes', freeInodes, totalInodes) };
      return Object.assign(volume, { reading, isHome, stocks });
    };
    const measured = [...(disk ? [disk] : []), ...(volumes ?? []).filter(isMeasured)];
    this.list = firstOfEach(measured, ({ mount }) => mount).map(watch);
    this.blind = (volumes ?? []).flatMap(({ mount, totalBytes }) => (totalBytes === null ? quotePath(mount) : []));
    this.byChart = new Map([...this.fill('bytes'), ...this.fill('inodes')]);
    this.subjects = Object.fromEntries(Array.from(this.byChart, ([id, volume]) => [id, nameVolume(volume)]));
    return true;
  }

  save(): SavedSignals['machine'] {
    return this.growth;
  }

  private fill(supply: Supply): [string, WatchedVolume][] {
    const rivals = this.list.filter(({ stocks }) => stocks[supply]);
    return fillSlots(
      this.slots[supply],
      this.byChart,
      rivals,
      ({ stocks }) => tightness(stocks[supply] as Stock),
      LEAD,
    );
  }
}

export const nameVolume = ({ isHome, reading: { mount } }: WatchedVolume): string =>
  isHome || !mount ? 'the home volume' : quotePath(mount);
