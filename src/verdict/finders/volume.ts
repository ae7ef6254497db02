// A volume as a culprit, with what takes its room.
import { makeFix } from '../../core/fix.ts';
import { printable, quotePath, safeName } from '../../core/safe-text.ts';
import type { Holder } from '../../core/snapshot.ts';
import { formatBytes } from '../../core/units.ts';
import type { Observation, WatchedVolume } from '../../signals/observation.ts';
import { nameVolume } from '../../signals/volume-tracker.ts';
import { type CulpritDraft, isRealShare, topRanked } from './finder.ts';

export const PATH_LIMIT = 1024;
/** Of what the volume holds. On a large disk that is still gibibytes. */
const WORTH_NAMING = 0.002;

const LABELS: Partial<Record<Holder['kind'], string>> = { worktree: 'worktree ', whole: 'small entries in ' };

/** A name that had to be altered or cut may be that of another folder. */
function namePath(path: string): string {
  const isExact = path.split('/').every((name) => !name || safeName(name) === name);
  return `${isExact ? '' : 'a name like '}${quotePath(path)}`;
}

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
    return `${LABELS[kind] ?? ''}${namePath(path)} (${atLeast ? 'at least ' : ''}${amount})`;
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
  // It only shows sizes: even the build cache is shared with others.
  const command = isHome && docker && !rest ? 'docker system df' : undefined;
  return {
    key: isHome ? 'disk' : `volume/${mount}`,
    text: `${isHome ? 'the disk' : `volume ${nameVolume(volume)}`}: ${state}${rest}`,
    fix: makeFix('free-disk', command),
    members: [],
    volume: mount && printable(mount, PATH_LIMIT),
  };
}
