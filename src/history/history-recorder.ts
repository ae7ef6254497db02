import { Cadence } from '../core/cadence.ts';
import { MINUTE_MS, SECOND_MS } from '../core/units.ts';
import { isLit, type Verdict } from '../core/verdict.ts';
import { isUnbroken } from '../signals/readings.ts';
import { appendJsonLine } from '../store/log-file.ts';
import { beginEpisode, EPISODE_GAP_MS, type Episode, extendEpisode, trimmed } from './episode.ts';
import type { Bounded, HistoryFiles } from './files.ts';
import { CURRENT } from './read-history.ts';
import type { Recorder, Tick } from './recorder.ts';
import { emptyTally, TALLY_SPAN_MS, type Tally, tallyRaised, tallyTime } from './tally.ts';

/** A full disk is an episode worth recording, so about a day's records wait for room. */
const MAX_UNSAVED = 100;
/** What a kill can lose. On GREEN that is only a count of calm seconds. */
const SAVE_EVERY_MS = { calm: MINUTE_MS, other: 10 * SECOND_MS };

/** Records tallies and episodes. Time in which no tick came counts as nothing. */
export class HistoryRecorder implements Recorder {
  private readonly saves = new Cadence();
  private readonly unsaved: [Bounded, Tally | Episode][] = [];
  private tally: Tally | undefined;
  private episode: Episode | undefined;
  private last: { at: number; verdict: Verdict } | undefined;

  constructor(
    private readonly files: HistoryFiles,
    private readonly currentSegment: () => number,
  ) {
    const current = CURRENT.read(files.current);
    this.tally = current?.tally;
    this.episode = current?.episode;
  }

  onTick({ snapshot: { at }, verdict }: Tick): void {
    const before = this.last?.verdict;
    this.countTimeUntil(at);
    this.closeWhatHasEnded(at);
    this.last = { at, verdict };
    this.tally ??= emptyTally(at);
    tallyRaised(this.tally, verdict, before);
    if (isLit(verdict.light)) {
      this.episode ??= beginEpisode(at, this.currentSegment());
      extendEpisode(this.episode, verdict, at, 0);
    }
    const isCalm = verdict.light === 'GREEN' && this.unsaved.length === 0;
    if (this.saves.take(at, SAVE_EVERY_MS[isCalm ? 'calm' : 'other']) || verdict.light !== before?.light) this.save();
  }

  close(): void {
    this.save();
  }

  private countTimeUntil(at: number): void {
    if (!this.last || !this.tally) return;
    const { verdict } = this.last;
    const ms = at - this.last.at;
    if (ms === 0 || !isUnbroken(this.last.at, at)) return;
    tallyTime(this.tally, verdict, ms);
    this.tally.to = at;
    if (this.episode && isLit(verdict.light)) extendEpisode(this.episode, verdict, at, ms);
  }

  private closeWhatHasEnded(at: number): void {
    const tally = this.tally;
    const episode = this.episode;
    if (tally && (at < tally.to || at - tally.from >= TALLY_SPAN_MS)) {
      this.unsaved.push([this.files.tallies, tally]);
      this.tally = undefined;
    }
    if (episode && (at < episode.to || at - episode.to > EPISODE_GAP_MS)) {
      this.unsaved.push([this.files.episodes, trimmed(episode)]);
      this.episode = undefined;
    }
    if (this.unsaved.length > MAX_UNSAVED) this.unsaved.shift();
  }

  private save(): void {
    for (const [{ path, maxBytes }, record] of [...this.unsaved]) {
      appendJsonLine(path, record, maxBytes);
      this.unsaved.shift();
    }
    if (this.tally) CURRENT.write(this.files.current, { tally: this.tally, episode: this.episode });
  }
}
