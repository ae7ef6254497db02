// Our Netdata leads a process group that holds its helpers and our plugin, and nothing else.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseInstanceId } from '../process/facts.ts';
import { lifeOf, readProcess } from '../process/identity.ts';

const GRACE_MS = 2000;
const POLL_MS = 25;

/** Returns whether the group has any member. */
export function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

async function hasEmptied(leader: number): Promise<boolean> {
  for (let waitedMs = 0; waitedMs < GRACE_MS; waitedMs += POLL_MS) {
    if (!signalGroup(leader, 0)) return true;
    await sleep(POLL_MS);
  }
  return false;
}

/** The caller vouches for the leader. A group's id is not given out again while it has a member. */
export async function endGroup(leader: number): Promise<void> {
  signalGroup(leader, 'SIGTERM');
  signalGroup(leader, 'SIGCONT');
  if (await hasEmptied(leader)) return;
  signalGroup(leader, 'SIGKILL');
  await hasEmptied(leader);
}

/** Ends the Netdata of a monitor that was killed, if that very process is still there. */
export async function endLeftover(instanceId: string): Promise<void> {
  const pid = parseInstanceId(instanceId)?.pid;
  if (pid && lifeOf(instanceId) === 'alive' && readProcess(pid)?.name === 'netdata') await endGroup(pid);
}
