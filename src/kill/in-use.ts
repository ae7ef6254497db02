// Whether something that a verdict calls disposable is wanted after all. Only a fresh look can tell.

import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { goesOnAfterLoop } from '../programs/shell/next-steps.ts';
import { type Effect, withFate } from './effects.ts';
import { findKnockOn } from './knock-on.ts';
import { findAgain, type Look } from './look.ts';
import { readShell } from './script.ts';

/** A verdict can be half a minute old, and a browser taken into use since. */
export const takenIntoUse = (look: Look, members: ListedProcess[]): ProcessReading[] =>
  findAgain(look, members).filter(({ kind }) => kind === 'server');

/** A verdict shows no pipes or waiters, and little of a script, so it can miss that work awaits a leftover, or would die with it. */
export function isAwaited(look: Look, members: ListedProcess[], effects: Effect[]): boolean {
  const targets = findAgain(look, members);
  const isTarget = (pid: number): boolean => targets.some((target) => target.pid === pid);
  const awaits = ({ fate, pid, ppid, isFar }: Effect): boolean =>
    !isTarget(pid) && (fate === 'reader' ? !isTarget(ppid) : fate === 'unstopped' && !isFar);
  const atRisk = withFate(effects, 'writer', 'doomed', 'endangered');
  if (atRisk.some(({ pid, isFar }) => !isTarget(pid) && !isFar)) return true;
  if (targets.some(({ kind }) => kind === 'test')) return effects.some(awaits);
  if (!targets.every(({ kind }) => kind === 'shell')) return false;
  return (
    effects.some(({ fate, pid, isFar }) => fate === 'script' && !isFar && !isTarget(pid)) ||
    targets.some((shell) => goesOnAfterLoop(readShell(look, shell).text))
  );
}

export const isInUse = (look: Look, members: ListedProcess[]): boolean =>
  takenIntoUse(look, members).length > 0 || isAwaited(look, members, findKnockOn(look, members));
