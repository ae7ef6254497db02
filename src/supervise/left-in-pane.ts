// What a unit's command has left running, such as a plain `cmd &` in its pane. A crash ends none of its work.

import { pollUntil } from '../core/cadence.ts';
import { attempt, tryLook } from '../core/errors.ts';
import { isClientsServer } from '../core/kinds.ts';
import { namesOf } from '../core/process-names.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { signalAll } from '../process/end/signal.ts';
import { awaitExits, terminate } from '../process/end/terminate.ts';
import { instanceIdOf, isKept, isStartedSince, type ProcessFacts } from '../process/facts.ts';
import { isUnderNohup, printsOn } from '../process/nohup.ts';
import { processTable } from '../process/table.ts';
import { ProcessTree } from '../process/tree.ts';
import { wouldEndText } from '../sessions/close/report.ts';
import { branchesOf, type Spared } from '../sessions/members.ts';
import { scanProcesses } from '../sessions/one-off-scan.ts';
import { markedClients, marksOf, WANTED_VARIABLES } from '../sessions/ownership/marks.ts';
import { isSharedKind } from '../sessions/ownership/tracked-process.ts';
import { hasMoreToDo } from '../signals/disposable.ts';
import { tryReadText, tryStat, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { findHolder, forgetLastStart, type Holder, lastStartOf } from './holder.ts';
import { closePane, findPanesSetAside, type Pane, setPaneAside } from './tmux.ts';
import { unitPath } from './unit.ts';

const HANG_UP_MS = 500;
const POLL_MS = 100;
/** Its value is the unit's own. */
const UNIT_MARK = 'MAC_PRESSURE_HEARTBEAT';

/** All on the pane's terminal but the two shells of its holder. */
export function othersIn(pane: Pane): ProcessFacts[] {
  const table = processTable.list().filter(({ zombie }) => !zombie);
  const path = table.find(({ pid }) => pid === pane.pid)?.terminal;
  return table.filter(({ pid, ppid, terminal }) => path && terminal === path && pid !== pane.pid && ppid !== pane.pid);
}

/** What a unit has begun as it left, such as a backup, would die of the pane's hang-up. Returns whether it has ended. */
export async function awaitNewcomers({ pane }: Holder, earlier: ProcessFacts[], graceMs: number): Promise<boolean> {
  const isOld = ({ instanceId }: ProcessFacts): boolean => earlier.some((one) => one.instanceId === instanceId);
  return !!(await pollUntil(graceMs, POLL_MS, () => {
    const others = othersIn(pane);
    const old = new ProcessTree(others).withDescendants(others.filter(isOld));
    return others.every((one) => old.includes(one) || isUnderNohup(one.pid));
  }));
}

/** A job that has left the pane may have lost the unit's variables too, as to `su -` or a new title. */
export function noteSpared(home: Home, name: string, spared: Spared[]): void {
  const ids = branchesOf(spared).flatMap(({ identity }) => instanceIdOf(identity) ?? []);
  if (ids.length > 0) attempt(() => writeAtomically(unitPath(home, name, 'spared'), ids.join('\n')));
}

interface Leftover {
  process: ProcessReading;
  /** It would die with the pane. */
  needsPane: boolean;
  /** By the marks that a client gives its commands. Ancestry would mislead after `cmd & exec CLIENT`. */
  isClientsCommand: boolean;
}

const copiesToFile = ({ pid, name }: ProcessReading): boolean =>
  name === 'cat' && !!tryStat(tryLook(() => processTable.readStreams(pid)[1]))?.isFile();

/** What is in the pane, or has left it with the unit's variables. A lone `sleep` is no work, nor is a client's server. */
async function workLeftBy(home: Home, name: string, holder: Holder | undefined): Promise<Leftover[]> {
  const start = holder?.outer.instanceId ?? lastStartOf(home, name);
  if (!start) return [];
  const inPane = new Set(holder && othersIn(holder.pane).map(({ pid }) => pid));
  const younger = processTable.list().filter(({ instanceId, zombie }) => !zombie && isStartedSince(instanceId, start));
  const wanted = { ...WANTED_VARIABLES, names: [...WANTED_VARIABLES.names, UNIT_MARK] };
  const launches = await processTable.readLaunches(younger, wanted, true);
  const noted = tryReadText(unitPath(home, name, 'spared'))?.split('\n') ?? [];
  const spared = new Set(younger.flatMap(({ pid, instanceId }) => (noted.includes(instanceId) ? pid : [])));
  const isLeft = ({ pid }: { pid: number }): boolean =>
    inPane.has(pid) || spared.has(pid) || launches.get(pid)?.variables[UNIT_MARK] === unitPath(home, name, 'heartbeat');
  if (!younger.some(isLeft)) return [];
  const { processes, terminals, kept } = await scanProcesses(home);
  const isAtPrompt = ({ pid, kind }: ProcessReading): boolean =>
    kind === 'shell' && terminals.has(pid) && !processes.some(({ ppid }) => ppid === pid);
  // A daemon that it happened to start, as a container's or a client's, serves its next run too. So does a shell in its tmux.
  const left = processes.filter(
    (one) => isLeft(one) && (inPane.has(one.pid) || !(isSharedKind(one.kind) || isAtPrompt(one))),
  );
  const isWork = (one: ProcessReading): boolean =>
    !isClientsServer(one) && (hasMoreToDo(one, left) || copiesToFile(one));
  return left
    .filter((one) => !one.zombie && (isKept(kept, one) || isWork(one)))
    .map((process) => ({
      process,
      needsPane:
        (inPane.has(process.pid) && !terminals.get(process.pid)?.ignoresHangup) ||
        printsOn(process.pid, [holder?.outer.terminal]),
      isClientsCommand: markedClients(marksOf(launches.get(process.pid) ?? { variables: {} })).length > 0,
    }));
}

/** Whether a job that has left the pane, and maybe the unit's tree, still prints on it. */
export async function isPrintedOn(home: Home, name: string, holder: Holder): Promise<boolean> {
  const inPane = othersIn(holder.pane).map(({ pid }) => pid);
  const work = await workLeftBy(home, name, holder).catch(() => []);
  return work.some(({ process, needsPane }) => needsPane && !inPane.includes(process.pid));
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
 * Where the command `isClient`, all that is left is a client's.
 */
export async function vacatePane(home: Home, name: string, isClient = false): Promise<string | undefined> {
  const holder = await findHolder(home, name);
  if (holder?.command) return 'its last process has not ended';
  const work = await workLeftBy(home, name, holder);
  const own = work.flatMap(({ process, isClientsCommand }) => (isClient || isClientsCommand ? [] : process));
  if (own.length > 0) return `it would start again what still runs: ${namesOf(own)}`;
  if (holder) await (work.length > 0 ? setPaneAside(home, holder.pane) : hangUp(holder));
  return undefined;
}

/** For `supervise stop`, of a unit whose command has ended. Returns why not, if that would end work. After `force`, no start waits. */
export async function emptyPane(home: Home, name: string, force: boolean): Promise<string | undefined> {
  if (force) forgetLastStart(home, name);
  const holder = await findHolder(home, name);
  if (!holder) return undefined;
  const endangered = force ? [] : (await workLeftBy(home, name, holder)).filter(({ needsPane }) => needsPane);
  if (endangered.length > 0) return wouldEndText(endangered.map(({ process }) => process));
  await hangUp(holder);
  return undefined;
}
