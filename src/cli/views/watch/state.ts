import { type QueueEntry, readQueue } from '../../../admission/queue.ts';
import { oncePer } from '../../../core/cadence.ts';
import { SECOND_MS } from '../../../core/units.ts';
import type { Verdict } from '../../../core/verdict.ts';
import { loadRules } from '../../../rules/parser/load.ts';
import type { Rule } from '../../../rules/parser/rule.ts';
import type { Home } from '../../../store/home.ts';
import { installedPath } from '../../../store/installation.ts';
import { readEffectiveVerdict } from '../../../store/light/read-verdict.ts';
import { announceWatcher, readStatus, type StatusSession, WATCHER_BEAT_MS } from '../../../store/light/status.ts';
import { type Signal, signalsOf } from './signals.ts';

export const REFRESH_MS = SECOND_MS;
const RULES_REFRESH_MS = 15 * SECOND_MS;

/** All that the view shows at one moment. */
export interface Scene {
  now: number;
  verdict: Verdict;
  signals: Signal[];
  /** Left out when no monitor is reporting. */
  sessions?: StatusSession[];
  queue: QueueEntry[];
}

function tryLoadRules(folders: string[]): Rule[] | undefined {
  try {
    return loadRules(folders).rules;
  } catch {
    return undefined;
  }
}

/** It reads what the monitor has written, and measures nothing itself. */
export function sceneReader(home: Home): () => Scene {
  const shipped = installedPath('health.d');
  const isBeatDue = oncePer(WATCHER_BEAT_MS);
  const areRulesDue = oncePer(RULES_REFRESH_MS);
  let rules: Rule[] | undefined;
  return () => {
    const now = Date.now();
    if (isBeatDue(now)) announceWatcher(home);
    // As in the monitor, the last good rules outlast a broken file.
    if (areRulesDue(now)) rules = tryLoadRules([shipped, home.rules]) ?? rules ?? tryLoadRules([shipped]);
    const verdict = readEffectiveVerdict(home, now);
    // An UNKNOWN that quotes a last light comes from a monitor that is gone, and so would its readings.
    const status = verdict.off || verdict.lastLight ? undefined : readStatus(home, now);
    const signals = status ? signalsOf(status, rules ?? [], verdict) : [];
    return { now, verdict, signals, sessions: status?.sessions, queue: readQueue(home) };
  };
}
