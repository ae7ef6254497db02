// The peak memory of each command in each project, learned from its last runs.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../store/config/schema.ts';
import { tryReadJson, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { fingerprint } from './fingerprint.ts';
import type { Transact } from './ledger.ts';

const RUNS_KEPT = 5;
const COMMANDS_KEPT = 500;
/** Samples miss the very top, and runs differ. */
const MARGIN = 1.1;
const PROJECT_FILES = ['.git', 'package.json', 'Cargo.toml', 'go.mod', 'pyproject.toml', 'pom.xml', 'Makefile'];

/** The least recently used first. */
type Peaks = [key: string, bytes: number[]][];

/** The nearest folder that looks like a project's top, else the folder itself. */
export function projectOf(cwd: string): string {
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    if (PROJECT_FILES.some((name) => existsSync(join(folder, name)))) return folder;
  }
  return cwd;
}

export const commandKey = (home: Home, cwd: string, argv: string[]): string =>
  fingerprint(home, [projectOf(cwd), ...argv]);

function readPeaks(home: Home): Peaks {
  const file = tryReadJson(home.peaks) as { v?: unknown; peaks?: Peaks } | null | undefined;
  if (file?.v !== 1 || !Array.isArray(file.peaks)) return [];
  return file.peaks.filter((entry) => Array.isArray(entry?.[1]) && entry[1].every(Number.isFinite));
}

const runsOf = (peaks: Peaks, key: string): number[] => peaks.find(([known]) => known === key)?.[1] ?? [];

/** `undefined` for a command that has not been seen. */
export function learnedBytes(home: Home, key: string): number | undefined {
  const runs = runsOf(readPeaks(home), key);
  return runs.length > 0 ? Math.round(Math.max(...runs) * MARGIN) : undefined;
}

/** Call it inside a transaction, so that jobs which end together lose nothing. */
export function recordPeak(home: Home, key: string, peakBytes: number): void {
  const peaks = readPeaks(home);
  const runs = [...runsOf(peaks, key), peakBytes].slice(-RUNS_KEPT);
  const kept = [...peaks.filter(([known]) => known !== key), [key, runs]].slice(-COMMANDS_KEPT);
  writeAtomically(home.peaks, JSON.stringify({ v: 1, peaks: kept }));
}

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
