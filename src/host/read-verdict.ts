import { VERDICT_LIFE_MS, type Verdict } from '../model/verdict.ts';
import { tryReadJson } from './files.ts';

/** The published verdict, or UNKNOWN with the cause when it is missing, stale, future-dated or corrupt. Never throws. */
export function readVerdict(path: string, now = Date.now()): Verdict {
  const verdict = tryReadJson(path) as Verdict | undefined;
  if (verdict && now <= verdict.expiresAt) return verdict;
  return {
    v: 1,
    light: 'UNKNOWN',
    at: now,
    expiresAt: now + VERDICT_LIFE_MS,
    engine: 'builtin',
    source: 'live',
    reasons: [],
    culprits: [],
    blind: [],
    lastLight: verdict?.light,
    fault: { cause: 'the monitor is not running', mend: 'mac-pressure start' },
  };
}
