import type { Config } from '../../store/config/schema.ts';
import type { Home } from '../../store/home.ts';
import type { Transact } from '../ledger.ts';
import { commandKey, learnedBytes, recordPeak } from '../peaks.ts';

export interface Estimate {
  key: string;
  bytes: number;
  isGuess: boolean;
  /** What it would be without `--memory`. */
  usualBytes: number;
}

/** What the user said, else what the command took before, else the default. */
export function estimateFor(
  home: Home,
  { defaultMemory }: Config['run'],
  command: { cwd: string; argv: string[]; memoryBytes?: number },
): Estimate {
  const key = commandKey(home, command.cwd, command.argv);
  const learned = learnedBytes(home, key);
  const known = command.memoryBytes ?? learned;
  return { key, bytes: known ?? defaultMemory, isGuess: known === undefined, usualBytes: learned ?? defaultMemory };
}

/** A run that was not whole may have ended before its peak, so it can only raise the estimate. Never throws. */
export async function learnPeak(
  home: Home,
  transact: Transact,
  { key, usualBytes }: Estimate,
  { peakBytes, isWhole }: { peakBytes: number; isWhole: boolean },
): Promise<void> {
  if (isWhole || peakBytes > usualBytes) await transact(() => recordPeak(home, key, peakBytes)).catch(() => undefined);
}
