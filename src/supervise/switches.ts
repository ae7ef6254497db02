// The switches of `supervise pause` and `resume` are files, so they work whether or not a supervisor runs, and outlast it.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { readStates } from './state.ts';
import { unitFolder } from './unit.ts';

const pausePath = (home: Home, name?: string): string =>
  join(name === undefined ? home.supervise : unitFolder(home, name), 'paused');
const resumePath = (home: Home, name: string): string => join(unitFolder(home, name), 'resumed');

/** Without a name: the whole supervisor. */
export const pause = (home: Home, name?: string): void => writeAtomically(pausePath(home, name), '');

export const isPaused = (home: Home, name?: string): boolean =>
  existsSync(pausePath(home)) || existsSync(pausePath(home, name));

export function resumeUnit(home: Home, name: string): void {
  writeAtomically(resumePath(home, name), '');
  rmSync(pausePath(home, name), { force: true });
}

/** One that has finished runs again only if it is asked for by name. */
export function resumeAll(home: Home, names: string[]): void {
  const states = readStates(home);
  for (const name of names) {
    if (states.get(name)?.phase === 'finished') rmSync(pausePath(home, name), { force: true });
    else resumeUnit(home, name);
  }
  rmSync(pausePath(home), { force: true });
}

export const againHint = (name: string): string => `To run it again: mac-pressure supervise resume ${name}`;

export function takeResume(home: Home, name: string): boolean {
  const isResumed = existsSync(resumePath(home, name));
  if (isResumed) rmSync(resumePath(home, name), { force: true });
  return isResumed;
}
