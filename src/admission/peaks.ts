// The peak memory of each command in each project, learned from its last runs.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { elapsedMs } from '../core/cadence.ts';
import { soundEntries } from '../core/lenient.ts';
import { MiB, SECOND_MS } from '../core/units.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { stateFile } from '../store/state-file.ts';
import { fingerprint } from './fingerprint.ts';
import type { Transact } from './ledger.ts';

const RUNS_KEPT = 5;
const COMMANDS_KEPT = 500;
/** Samples miss the very top, and runs differ. */
const PEAK_MARGIN = 1.1;
/** A run that lasts this long is taken to have reached its peak. */
export const WHOLE_RUN_MS = 10 * SECOND_MS;
const GROWTH_STEP_BYTES = 16 * MiB;
const PROJECT_FILES = ['.git', 'package.json', 'Cargo.toml', 'go.mod', 'pyproject.toml', 'pom.xml', 'Makefile'];

/** A command's key, and the peaks of its last runs in bytes. */
const commandPeaks = z.tuple([z.string(), z.array(z.number())]);
type CommandPeaks = z.infer<typeof commandPeaks>;

/** The least recently used command comes first. */
const peaksFile = stateFile(z.object({ peaks: soundEntries(commandPeaks) }));

/** The nearest folder that looks like a project's top, else the folder itself. */
export function projectRootOf(cwd: string): string {
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    if (PROJECT_FILES.some((name) => existsSync(join(folder, name)))) return folder;
  }
  return cwd;
}

export const commandKey = (home: Home, cwd: string, argv: string[]): string =>
  fingerprint(home, [projectRootOf(cwd), ...argv]);

const readPeaks = (home: Home): CommandPeaks[] => peaksFile.read(home.peaks)?.peaks ?? [];

const runsOf = (peaks: CommandPeaks[], key: string): number[] => peaks.find(([known]) => known === key)?.[1] ?? [];

/** `undefined` for a command that has not been seen. */
export function learnedBytes(home: Home, key: string): number | undefined {
  const runs = runsOf(readPeaks(home), key);
  return runs.length > 0 ? Math.round(Math.max(...runs) * PEAK_MARGIN) : undefined;
}

/** Call it inside a transaction, so that jobs which end together lose nothing. */
export function recordPeak(home: Home, key: string, peakBytes: number): void {
  const peaks = readPeaks(home);
  const runs = [...runsOf(peaks, key), peakBytes].slice(-RUNS_KEPT);
  const updated: CommandPeaks[] = [...peaks.filter(([known]) => known !== key), [key, runs]];
  peaksFile.write(home.peaks, { peaks: updated.slice(-COMMANDS_KEPT) });
}

export interface Estimate {
  key: string;
  bytes: number;
  /** Nothing is known of the command, so `bytes` is only the default. */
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

/** The peak of a command that is running, and what its lease should reserve. */
export class RunningPeak {
  bytes = 0;
  /** When the peak last rose by more than jitter. */
  grownAt: number;
  private grownBytes = Number.NEGATIVE_INFINITY;

  constructor(since: number) {
    this.grownAt = since;
  }

  /** While the command `isHeldBack`, its stillness means nothing. */
  see(heldBytes: number, now: number, isHeldBack: boolean): void {
    this.bytes = Math.max(this.bytes, heldBytes);
    if (!isHeldBack && this.bytes < this.grownBytes + GROWTH_STEP_BYTES) return;
    this.grownBytes = this.bytes;
    this.grownAt = now;
  }

  /** The estimate counts until the command has not grown for `levelMs`, and so has shown its size. */
  expectedBytes(estimateBytes: number, levelMs: number, now: number): number {
    const isLevel = elapsedMs(this.grownAt, now) >= levelMs;
    return Math.max(Math.round(this.bytes * PEAK_MARGIN), isLevel ? 0 : estimateBytes);
  }
}

/** A run that was cut short can only raise the estimate, and one that was never measured says nothing. Never throws. */
export async function learnPeak(
  home: Home,
  transact: Transact,
  { key, usualBytes }: Estimate,
  { peakBytes, isWhole }: { peakBytes: number; isWhole: boolean },
): Promise<void> {
  if (peakBytes > (isWhole ? 0 : usualBytes)) await transact(() => recordPeak(home, key, peakBytes)).catch(() => {});
}
