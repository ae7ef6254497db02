import type { Home } from '../../host/home.ts';
import type { Config } from '../../model/config/schema.ts';
import type { Transact } from '../ledger.ts';
import { commandKey, learnedBytes, recordPeak } from '../peaks.ts';

export interface Estimate {
  bytes: number;
  isGuess: boolean;
  /** Never throws. */
  learn(transact: Transact, peakBytes: number, hasSucceeded: boolean): Promise<void>;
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
  return {
    bytes: known ?? defaultMemory,
    isGuess: known === undefined,
    async learn(transact, peakBytes, hasSucceeded) {
      // A run that failed may have ended before its peak, so it can only raise the estimate.
      if (!hasSucceeded && peakBytes <= (learned ?? defaultMemory)) return;
      await transact(() => recordPeak(home, key, peakBytes)).catch(() => undefined);
    },
  };
}
