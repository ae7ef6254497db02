// The switches of `supervise pause` and `resume` are files, so they work whether or not a supervisor runs, and outlast it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setSwitch } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { readStates } from './state.ts';
import { unitPath } from './unit.ts';

const pausePath = (home: Home, name?: string): string =>
  name === undefined ? join(home.supervise, 'paused') : unitPath(home, name, 'paused');
const resumePath = (home: Home, name: string): string => unitPath(home, name, 'resumed');

/** Without a name: the whole supervisor. Returns what puts the switch back as it was. */
export function pause(home: Home, name?: string): () => void {
  const path = pausePath(home, name);
  const wasPaused = existsSync(path);
  setSwitch(path, true);
  return () => setSwitch(path, wasPaused);
}

export const isPaused = (home: Home, name?: string): boolean =>
  existsSync(pausePath(home)) || existsSync(pausePath(home, name));

const hasFinished = (home: Home, name: string): boolean => readStates(home).get(name)?.phase === 'finished';

/** To undo a pause or a stop is not to ask for a finished task again. Returns whether that is why it stays down. */
export function resumeUnit(home: Home, name: string, mayRepeat = !isPaused(home, name)): boolean {
  const staysDown = !mayRepeat && hasFinished(home, name);
  if (!staysDown) setSwitch(resumePath(home, name), true);
  setSwitch(pausePath(home, name), false);
  return staysDown;
}

export function resumeAll(home: Home, names: string[]): void {
  for (const name of names) resumeUnit(home, name, false);
  setSwitch(pausePath(home), false);
}

export const resumeCommand = (name?: string): string => `mac-pressure supervise resume${name ? ` ${name}` : ''}`;
export const againHint = (name: string): string => `To run it again: ${resumeCommand(name)}`;

export function takeResume(home: Home, name: string): boolean {
  const isResumed = existsSync(resumePath(home, name));
  if (isResumed) setSwitch(resumePath(home, name), false);
  return isResumed;
}
