// Ends a program that we started with `detached`, and so in a process group of its own, together with its children.
// The group's number cannot be another's while it has a member, so this needs no look at the process table, and works
// where that is hidden. The caller must know that the leader is alive, or has only just exited.
import { pollUntil } from '../../core/cadence.ts';
import { tryLook } from '../../core/errors.ts';

const POLL_MS = 25;

/** Returns whether the group has any member. */
function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  return tryLook(() => process.kill(-leader, signal)) ?? false;
}

/** At once, without waiting. */
export function killGroup(leader: number): void {
  signalGroup(leader, 'SIGKILL');
}

/** TERM, and KILL after the grace. Returns when the group is empty, or after twice the grace. */
export async function terminateGroup(leader: number, graceMs: number): Promise<void> {
  const hasEmptied = () => pollUntil(graceMs, POLL_MS, () => !signalGroup(leader, 0));
  signalGroup(leader, 'SIGTERM');
  // A paused process cannot act on TERM.
  signalGroup(leader, 'SIGCONT');
  if (await hasEmptied()) return;
  killGroup(leader);
  await hasEmptied();
}
