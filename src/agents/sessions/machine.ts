import type { Home } from '../../host/home.ts';
import { monitorLockPath } from '../../host/monitor-lock.ts';
import { lifeOf, ownBirth } from '../../host/process/identity.ts';
import { readVerdict } from '../../host/read-verdict.ts';
import { readSilences } from '../../host/silences.ts';
import { messageOf, refusal, type UserError } from '../../model/errors.ts';
import { printable } from '../../model/safe-text.ts';
import { markedClients, markersOf } from '../../probe/attribution/markers.ts';
import type { Platform } from '../../probe/platform.ts';
import { type Scan, scanProcesses } from '../../probe/scan.ts';
import { tryList } from '../../probe/sessions/folders.ts';
import type { Machine } from './tree.ts';

const unseen = (cause: string): UserError =>
  refusal(`this machine's processes cannot be seen from here (${cause}). Run this outside the sandbox`);

/** A container has a PID namespace too, but was not made for one command, and our monitor does not run outside it. */
function isWalledIn(home: Home, { processes }: Scan): boolean {
  if (process.platform !== 'linux') return false;
  const init = processes.find(({ pid }) => pid === 1);
  if (process.pid === 1 || /^(bwrap|codex)/.test(init?.name ?? '')) return true;
  // An agent's command whose client is nowhere to be seen, below an init that the same user started.
  if (init?.uid === process.geteuid?.() && markedClients(markersOf({ variables: process.env })).length > 0) return true;
  const isMonitorOutside = tryList(monitorLockPath(home)).some((birth) => lifeOf(birth) === 'unseen');
  return isMonitorOutside && readVerdict(home.verdict).light !== 'UNKNOWN';
}

/** Refuses where a sandbox hides the processes, since an empty list would say that no session is open. */
export async function readMachine(home: Home, platform?: Platform): Promise<Machine> {
  let scan: Scan;
  try {
    // Throws where the table is not that of our own namespace.
    ownBirth();
    scan = await scanProcesses(home, platform);
  } catch (error) {
    throw unseen(printable(messageOf(error), 200));
  }
  if (scan.processes.length === 0) throw unseen('the process table is empty');
  if (scan.details.length === 0 && isWalledIn(home, scan)) throw unseen('this is another PID namespace');
  return { ...scan, kept: readSilences(home).kept };
}
