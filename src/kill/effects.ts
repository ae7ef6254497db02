// What a kill does to processes that are not its targets.

import type { ProcessReading } from '../core/snapshot.ts';
import type { Script } from './script.ts';

export type Fate =
  /** It would take the end for a result and go on, as in `ffmpeg -i "$f" …; rm "$f"`. */
  | 'script'
  /** The same, where somebody typed the line. Such a shell drops the line on INT, and stays. */
  | 'prompt'
  /** The same, where nothing that a kill may do would stop it. */
  | 'unstopped'
  /** It should only fail with the target, and is made to: `job; echo done`, or `make` at a `-` recipe. */
  | 'failing'
  /** Another job of a `failing` one, which ends with that, and costs only time to run again. */
  | 'redone'
  /** A target above other targets, which must not act on its signal until those have ended. */
  | 'held'
  /** Work that would die of a broken pipe. */
  | 'writer'
  /** Work that would take what it has got for the whole, as `sponge` does. */
  | 'reader'
  /** A reader that has chosen to ignore Ctrl-C, and so is left to read to the end. */
  | 'finishing'
  /** Work that dies whatever is chosen: by a script's trap, a terminal that closes, or a signal that is passed on. */
  | 'doomed'
  /** Kept or protected work below a target that may have a handler for TERM, as any has in Node or on a Mac. Few end it. */
  | 'exposed'
  /** Other work of a `script`, which its end, its trap or the closing of its terminal may end. */
  | 'endangered';

export interface Effect extends ProcessReading, Partial<Omit<Script, keyof ProcessReading>> {
  fate: Fate;
  /** Only `--whole-line` reaches it, since it may have much else to do, or is above one that may. */
  isFar?: boolean;
  /** A program with a handler for TERM, which may only note that it is to stop some time. */
  catchesTerm?: boolean;
  /** Set for a `make` whose target may hold earlier work, to the files that are seen to. */
  mayDelete?: string[];
}

export const withFate = (effects: Effect[], ...fates: Fate[]): Effect[] =>
  effects.filter(({ fate }) => fates.includes(fate));

/** What a kill of the whole line ends besides its targets. */
export const restOfLine = (effects: Effect[]): Effect[] => withFate(effects, 'script', 'reader', 'writer', 'redone');

/** Those that may die without a signal of ours, so that `--only` cannot spare them. */
export const dyingAnyway = (effects: Effect[]): Effect[] =>
  withFate(effects, 'writer', 'doomed', 'exposed').filter(({ isFar }) => !isFar);

/** Those that would go on after the target, unless they are stopped. */
export const waitersIn = (effects: Effect[]): Effect[] => withFate(effects, 'script', 'prompt', 'unstopped');
export const GOES_ON = 'may go on with its next steps';

export type Reach = 'whole-line' | 'only';

/** Those that a kill acts on. */
export function within(effects: Effect[], reach: Reach | undefined): Effect[] {
  if (reach === 'only') return withFate(effects, 'held');
  return effects.filter(({ fate, isFar }) => fate !== 'unstopped' && (reach || !isFar));
}
