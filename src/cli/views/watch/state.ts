import { type QueueEntry, readQueue } from '../../../admission/queue.ts';
import { oncePer } from '../../../core/cadence.ts';
import { tryLook } from '../../../core/errors.ts';
import { SECOND_MS } from '../../../core/units.ts';
import type { Verdict } from '../../../core/verdict.ts';
import { ruleSetInForce } from '../../../rules/parser/load.ts';
import type { Rule } from '../../../rules/parser/rule.ts';
import type { Home } from '../../../store/home.ts';
import { withLeftovers } from '../../../store/light/leftovers-file.ts';
import { readEffectiveVerdict } from '../../../store/light/read-verdict.ts';
import { announceWatcher, readStatus, type StatusSession, WATCHER_BEAT_MS } from '../../../store/light/status.ts';
import { type Signal, type SolvedBars, signalsOf } from './signals.ts';

export const REFRESH_MS = SECOND_MS;
/** Solving the rules for their bars costs more than the rest of a frame, and they seldom move. */
const BARS_REFRESH_MS = 15 * SECOND_MS;

/** All that `watch` shows at one moment. */
export interface WatchState {
  now: number;
  verdict: Verdict;
  signals: Signal[];
  /** Left out when no monitor is reporting. */
  sessions?: StatusSession[];
  queue: QueueEntry[];
}

/** It reads what the monitor has written, and measures nothing itself. */
export function stateReader(home: Home): () => WatchState {
  const isBeatDue = oncePer(WATCHER_BEAT_MS);
  const areBarsDue = oncePer(BARS_REFRESH_MS);
  const solved: SolvedBars = new Map();
  let loaded: { rules: Rule[]; stamp?: string } | undefined;
  return () => {
    const now = Date.now();
    if (isBeatDue(now)) announceWatcher(home);
    const verdict = withLeftovers(home, readEffectiveVerdict(home, now));
    const areRulesNew = !loaded || loaded.stamp !== verdict.rulesStamp;
    // An upgrade has the shipped rules away for a moment.
    if (areRulesNew)
      loaded = tryLook(() => ({ rules: ruleSetInForce(home).rules, stamp: verdict.rulesStamp })) ?? loaded;
    if (areBarsDue(now) || areRulesNew) solved.clear();
    // `lastLight` is set once the monitor is gone, and the readings that it left are then stale.
    const status = verdict.off || verdict.lastLight ? undefined : readStatus(home, now);
    const signals = status ? signalsOf(status, loaded?.rules ?? [], verdict, solved) : [];
    return { now, verdict, signals, sessions: status?.sessions, queue: readQueue(home) };
  };
}
