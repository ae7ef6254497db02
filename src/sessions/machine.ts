import { ALL_CLIENTS } from '../clients/index.ts';
import { messageOf, refusal, type UserError } from '../core/errors.ts';
import { printable } from '../core/safe-text.ts';
import { lifeOf, ownInstanceId } from '../process/identity.ts';
import type { ProcessTable } from '../process/types.ts';
import { tryList } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { readVerdict } from '../store/light/read-verdict.ts';
import { readSilences } from '../store/light/silences.ts';
import { markedClients, markersOf } from './ownership/markers.ts';
import { type Scan, scanProcesses } from './scan.ts';
import type { Machine } from './tree.ts';

const unseen = (cause: string): UserError =>
  refusal(`this machine's processes cannot be seen from here (${cause}). Run this outside the sandbox`);

/** A container has a PID namespace too, but was not made for one command, and our monitor does not run outside it. */
function isWalledIn(home: Home, { processes }: Scan): boolean {
  if (process.platform !== 'linux') return false;
  const init = processes.find(({ pid }) => pid === 1);
  const sandboxes = [/^bwrap/, ...ALL_CLIENTS.map(({ processes }) => processes.sandboxInit)];
  if (process.pid === 1 || sandboxes.some((name) => name?.test(init?.name ?? ''))) return true;
  // An agent's command whose client is nowhere to be seen, below an init that the same user started.
  if (init?.uid === process.geteuid?.() && markedClients(markersOf({ variables: process.env })).length > 0) return true;
  const isMonitorOutside = tryList(home.monitorLock).some((instanceId) => lifeOf(instanceId) === 'unseen');
  return isMonitorOutside && readVerdict(home.verdict).light !== 'UNKNOWN';
}

/** Refuses where a sandbox hides the processes, since an empty list would say that no session is open. */
export async function readMachine(home: Home, table?: ProcessTable): Promise<Machine> {
  let scan: Scan;
  try {
    // Throws where the table is not that of our own namespace.
    ownInstanceId();
    scan = await scanProcesses(home, table);
  } catch (error) {
    throw unseen(printable(messageOf(error), 200));
  }
  if (scan.processes.length === 0) throw unseen('the process table is empty');
  if (scan.details.length === 0 && isWalledIn(home, scan)) throw unseen('this is another PID namespace');
  return { ...scan, kept: readSilences(home).kept };
}
