import { badInput } from '../../core/errors.ts';
import { printable } from '../../core/safe-text.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import { MINUTE_MS } from '../../core/units.ts';
import { type Episode, episodeId } from '../episode.ts';
import type { HistoryFiles } from '../files.ts';
import { readHistory } from '../read-history.ts';
import { readSegments, recentSegments, segmentsOfEpisode } from '../trace/read-segments.ts';
import { LEAD_MS, listSegments } from '../trace/segments.ts';

/** What `recent` covers. */
export const RECENT_TEXT = `the last ${LEAD_MS / MINUTE_MS} minutes`;

interface Export {
  snapshots: Iterable<Snapshot>;
  episode?: Episode;
}

function findEpisode(files: HistoryFiles, which: string): Episode {
  const { episodes } = readHistory(files, 0);
  const episode = episodes.findLast((candidate) => which === 'latest' || episodeId(candidate) === which);
  if (episode) return episode;
  if (which === 'latest') throw badInput(`the light has not been lit yet. For ${RECENT_TEXT}, use --export recent.`);
  throw badInput(
    `there is no episode "${printable(which, 40)}". Use an id from mac-pressure report, latest or recent.`,
  );
}

/** `which` is an episode's id, `latest`, or `recent` for the rolling trace itself. */
export function exportTrace(files: HistoryFiles, which: string): Export {
  const folder = files.segments.path;
  const episode = which === 'recent' ? undefined : findEpisode(files, which);
  const held = listSegments(folder);
  const segments = episode ? segmentsOfEpisode(held, episode) : recentSegments(held);
  if (segments.length > 0) return { snapshots: readSegments(folder, segments), episode };
  if (!episode) throw badInput(`${folder} holds no trace yet. Start the monitor with mac-pressure start.`);
  throw badInput(`the trace of episode ${episodeId(episode)} is no longer held: ${folder} keeps only the newest.`);
}
