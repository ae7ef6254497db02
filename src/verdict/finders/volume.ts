// A volume as a culprit, with what takes its room.
import { type Fix, makeFix } from '../../core/fix.ts';
import { printable, quotePath } from '../../core/safe-text.ts';
import type { Holder } from '../../core/snapshot.ts';
import { formatBytes } from '../../core/units.ts';
import type { Observation, WatchedVolume } from '../../signals/observation.ts';
import { nameVolume } from '../../signals/volume-tracker.ts';
import { type CulpritDraft, isRealShare, topRanked } from './finder.ts';

export const PATH_LIMIT = 1024;
/** Of what the volume holds. On a large disk that is still gibibytes. */
const WORTH_NAMING = 0.002;

const LABELS: Partial<Record<Holder['kind'], string>> = { worktree: 'worktree ', whole: 'all of ' };

/** Nothing shows that a folder holds no only copy, whatever it is called. So no command deletes one. */
const CHECK_FIRST: Partial<Fix> = {
  text: 'delete what you made and can make again; ask the person about the rest',
  personText: 'delete what can be made again, checking each for unsaved work',
};

export const formatCount = (count: number): string => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');

function describeLargest({ reading, bytes }: WatchedVolume, measure: 'bytes' | 'files'): string[] {
  const { largest = [], totalInodes = 0, freeInodes = 0 } = reading;
  const used = measure === 'bytes' ? bytes : totalInodes - freeInodes;
  // A temporary folder is named itself only when its room goes to a host of small entries.
  const isExplained = (whole: Holder): boolean =>
    largest.some((part) => part.path.startsWith(`${whole.path}/`) && isRealShare(part[measure], whole[measure]));
  const named = largest.filter((holder) => holder[measure] >= WORTH_NAMING * used && !isExplained(holder));
  return topRanked(named, (holder) => holder[measure]).map(({ path, kind, bytes, files, atLeast }) => {
    const amount = measure === 'bytes' ? formatBytes(bytes) : `${formatCount(files)} files`;
    return `${LABELS[kind] ?? ''}${quotePath(path)} (${atLeast ? 'at least ' : ''}${amount})`;
  });
}

/** `state` says what it is short of, or holds. Without a `volume`, it is the home's, which is not measured. */
export function blameVolume(
  { readings: { docker } }: Observation,
  volume: WatchedVolume | undefined,
  state: string,
  measure: 'bytes' | 'files' = 'bytes',
): CulpritDraft {
  const isHome = !volume || volume.isHome;
  const mount = volume?.reading.mount;
  const largest = volume ? describeLargest(volume, measure) : [];
  const rest = largest.length > 0 ? `; largest: ${largest.join(', ')}` : '';
  // The build cache is the only thing of Docker's that is never someone's data.
  const command = isHome && docker && !rest ? 'docker builder prune --force' : undefined;
  return {
    key: isHome ? 'disk' : `volume/${mount}`,
    text: `${isHome ? 'the disk' : `volume ${nameVolume(volume)}`}: ${state}${rest}`,
    fix: { ...makeFix('free-disk', command), ...(rest || !isHome ? CHECK_FIRST : {}) },
    members: [],
    volume: mount && printable(mount, PATH_LIMIT),
  };
}
