import { existsSync } from 'node:fs';
import type { Action } from '../../core/fix.ts';
import { once } from '../../core/once.ts';
import { VERDICT_LIFE_MS, type Verdict } from '../../core/verdict.ts';
import { ruleSetInForce } from '../../rules/parser/load.ts';
import { componentOf } from '../../rules/parser/rule.ts';
import { readEvents } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';
import { type Episode, episodeId } from '../episode.ts';
import { historyFiles } from '../files.ts';
import { readHistory } from '../read-history.ts';
import { segmentsOfEpisode } from '../trace/read-segments.ts';
import { listSegments, type Segment } from '../trace/segments.ts';
import { type EventSummary, summariseEvents } from './events.ts';
import { type ProtectSummary, summariseProtect } from './protect.ts';
import { type Totals, totalsOf } from './totals.ts';

const LISTED_EPISODES = 10;

export interface ReportedEpisode extends Pick<Episode, 'from' | 'to' | 'litMs' | 'light' | 'alerts'> {
  id: string;
  culprits: { text: string; action: Action }[];
  /** Its trace is still held. */
  exportable: boolean;
}

export interface Report extends Totals, EventSummary {
  v: 1;
  source: Verdict['source'];
  /** The start of the period, or of the history if that is later. */
  from: number;
  to: number;
  /** The monitor was stopped, switched off or asleep. */
  unwatchedMs: number;
  episodeCount: number;
  longestEpisodes: ReportedEpisode[];
  latestEpisodes: ReportedEpisode[];
  /** `null` for played traces, on which protect never acts. */
  protect: ProtectSummary | null;
}

/** This machine's record. Someone who has only ever played a trace gets that, marked as such. */
export function defaultSource(home: Home): Verdict['source'] {
  const has = (source: Verdict['source']): boolean => {
    const { current, tallies } = historyFiles(home, source);
    return existsSync(current) || existsSync(tallies.path);
  };
  return has('trace') && !has('live') ? 'trace' : 'live';
}

function describe(episode: Episode, segments: Segment[]): ReportedEpisode {
  const { from, to, litMs, light, alerts } = episode;
  const culprits = episode.culprits.map(({ text, action }) => ({ text, action }));
  const exportable = segmentsOfEpisode(segments, episode).length > 0;
  return { id: episodeId(episode), from, to, litMs, light, alerts, culprits, exportable };
}

export function buildReport(home: Home, source: Verdict['source'], periodMs: number, now: number): Report {
  const since = now - periodMs;
  const files = historyFiles(home, source);
  const { tallies, episodes } = readHistory(files, since);
  // After `signalled` comes the kill or the closing, which is the event to tell of.
  const logged = readEvents(home).filter((event) => event.type !== 'signalled' && (event.source ?? 'live') === source);
  const events = logged.filter(({ at }) => at >= since);
  const machine = { isOn: existsSync(home.protectOn), countsOomKills: process.platform === 'linux' };
  const segments = listSegments(files.segments.path);
  const list = (sorted: Episode[]): ReportedEpisode[] =>
    sorted.slice(0, LISTED_EPISODES).map((episode) => describe(episode, segments));

  const resources = once(() => new Map(ruleSetInForce(home).rules.map((rule) => [rule.name, componentOf(rule)])));
  const resourceOf = (alert: string): string | undefined => resources().get(alert) || undefined;
  const totals = totalsOf(tallies, since, { events, resourceOf });
  const firstAt = [...tallies.map((tally) => tally.from), events[0]?.at ?? now].reduce((a, b) => Math.min(a, b), now);
  const from = Math.max(since, firstAt);
  // A running monitor's last few seconds are not on disk yet.
  const missingMs = now - from - totals.watchedMs;
  return {
    v: 1,
    source,
    from,
    to: now,
    unwatchedMs: missingMs > VERDICT_LIFE_MS ? missingMs : 0,
    ...totals,
    episodeCount: episodes.length,
    longestEpisodes: list(episodes.toSorted((a, b) => b.litMs - a.litMs)),
    latestEpisodes: list(episodes.toReversed()),
    ...summariseEvents(events),
    protect: source === 'live' ? summariseProtect(logged, since, machine) : null,
  };
}
