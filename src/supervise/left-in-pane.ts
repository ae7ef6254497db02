// What a unit's command has left running on its pane's terminal, such as a plain `cmd &`. A crash ends none of its work.

import type { ProcessReading } from '../core/snapshot.ts';
import { signalAll } from '../process/end/signal.ts';
import { awaitExits, terminate } from '../process/end/terminate.ts';
import { isKept, type ProcessFacts } from '../process/facts.ts';
import { processTable } from '../process/table.ts';
import { namesOf, wouldEndText } from '../sessions/close/report.ts';
import { scanProcesses } from '../sessions/one-off-scan.ts';
import { markedClients, marksOf, WANTED_VARIABLES } from '../sessions/ownership/marks.ts';
import { hasMoreToDo } from '../signals/disposable.ts';
import type { Home } from '../store/home.ts';
import { findHolder, type Holder } from './holder.ts';
import { closePane, findPanesSetAside, type Pane, setPaneAside } from './tmux.ts';

const HANG_UP_MS = 500;

/** All on the pane's terminal but the two shells of its holder. */
function othersIn(pane: Pane): ProcessFacts[] {
  const table = processTable.list().filter(({ zombie }) => !zombie);
  const path = table.find(({ pid }) => pid === pane.pid)?.terminal;
  return table.filter(({ pid, ppid, terminal }) => path && terminal === path && pid !== pane.pid && ppid !== pane.pid);
}

/** A `sleep` or a `cat` alone is no work, and nor is an MCP server without its client. */
async function workIn(home: Home, pane: Pane): Promise<{ process: ProcessReading; ignoresHangup: boolean }[]> {
  if (othersIn(pane).length === 0) return [];
  const { processes, terminals, kept } = await scanProcesses(home);
  const path = terminals.get(pane.pid)?.path;
  const left = processes.filter(({ pid, zombie }) => {
    const terminal = terminals.get(pid);
    return !zombie && terminal && terminal.path === path && !terminal.isHolder;
  });
  return left
    .filter((one) => isKept(kept, one) || (one.kind !== 'mcp' && hasMoreToDo(one, left)))
    .map((process) => ({ process, ignoresHangup: !!terminals.get(process.pid)?.ignoresHangup }));
}

/** Goes by the marks that a client gives its commands. Ancestry would mislead after `cmd & exec CLIENT`. */
async function withoutClientsCommands(work: ProcessReading[]): Promise<ProcessReading[]> {
  const launches = await processTable.readLaunches(
    processTable.read(work.map(({ pid }) => pid)),
    WANTED_VARIABLES,
    true,
  );
  return work.filter(({ pid }) => {
    const launch = launches.get(pid);
    return !launch || markedClients(marksOf(launch)).length === 0;
  });
}

/** The kernel would hang up only on the foreground group, which is the holder's once the command has ended. */
async function hangUp({ pane, outer, inner }: Holder): Promise<void> {
  const others = othersIn(pane);
  signalAll(others, 'SIGHUP');
  signalAll(others, 'SIGCONT');
  await terminate([outer, inner], { graceMs: 0 });
  await awaitExits(others, HANG_UP_MS);
}

export async function closeEmptyPanes(home: Home): Promise<void> {
  for (const pane of await findPanesSetAside(home)) if (othersIn(pane).length === 0) await closePane(home, pane);
}

/**
 * Makes way for the unit's next start, or says why that must wait. A client's commands keep the old pane, and its next
 * run is told of them. Anything else was started by the command itself, which would start it a second time.
 */
export async function vacatePane(home: Home, name: string): Promise<string | undefined> {
  await closeEmptyPanes(home);
  const holder = await findHolder(home, name);
  if (!holder) return undefined;
  if (holder.command) return 'its last process has not ended';
  const work = (await workIn(home, holder.pane)).map(({ process }) => process);
  const own = await withoutClientsCommands(work);
  if (own.length > 0) return `it would start again what still runs in its pane: ${namesOf(own)}`;
  await (work.length > 0 ? setPaneAside(home, holder.pane) : hangUp(holder));
  return undefined;
}

/** For `supervise stop`, of a unit whose command has ended. Returns why not, if that would end work. */
export async function emptyPane(home: Home, name: string, force: boolean): Promise<string | undefined> {
  const holder = await findHolder(home, name);
  if (!holder) return undefined;
  const endangered = force ? [] : (await workIn(home, holder.pane)).filter(({ ignoresHangup }) => !ignoresHangup);
  if (endangered.length > 0) return wouldEndText(endangered.map(({ process }) => process));
  await hangUp(holder);
  return undefined;
}
