// Ends a kill's targets with the rest of their lines. As after Ctrl-C, the job gets one signal and time to save, and only
// then does its script run a trap and leave.

import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { Pauser, wouldStopParent } from '../admission/job/pauser.ts';
import { tryLook } from '../core/errors.ts';
import { isRepeatableKind } from '../core/kinds.ts';
import { lostFrom } from '../core/lists.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { LONGEST_SAVE_MS, QUIET_HANDLER_MS, type SaveLimits } from '../process/end/saving.ts';
import { findObstacles, signalAll } from '../process/end/signal.ts';
import {
  type AwaitEnd,
  awaitAll,
  awaitExits,
  CONFIRM_MS,
  type Ending,
  type Outcome,
  terminate,
} from '../process/end/terminate.ts';
import { ProcessTree } from '../process/tree.ts';
import { DATA_SERVERS } from '../programs/catalogue.ts';
import { tryStat } from '../store/files.ts';
import { type Effect, withFate } from './effects.ts';
import { findAgain, type Look } from './look.ts';
import { dropTypedAhead } from './terminal.ts';
import { watchUrgency } from './urgency.ts';

/** A signal that comes before a stop has taken effect is acted on first. */
const STOP_MS = 50;
/** A fixture may wait for its server to stop before it puts the data back. */
const TEARDOWN_MS = 15_000;

/** A stage that is held keeps its pipe open while the job saves, and cannot act on its closing. */
function isHeld({ fate, pid, kind, catchesTerm }: Effect, { processes }: Look): boolean {
  // The job may need more input to notice its signal, so only what runs steps is held.
  if (fate === 'writer') return kind === 'shell' || processes.some(({ ppid }) => ppid === pid);
  // A reader's handler must come before the end of its input.
  return fate !== 'reader' || !catchesTerm;
}

/** A job that logs as it saves would block on the pipe to a held reader. That reader is ended anyway. Linux only. */
function drainInputOf(readers: Effect[]): () => void {
  const open = ({ pid }: Effect): Socket => {
    const fd = openSync(`/proc/${pid}/fd/0`, constants.O_RDONLY | constants.O_NONBLOCK);
    return new Socket({ fd, writable: false }).on('error', () => {}).resume();
  };
  const piped = readers.filter(({ pid }) => tryStat(`/proc/${pid}/fd/0`)?.isFIFO());
  const pipes = piped.flatMap((reader) => tryLook(() => open(reader)) ?? []);
  return () => {
    for (const pipe of pipes) pipe.destroy();
  };
}

const runsTrap = ({ traps, skipsTrap }: Effect): boolean =>
  !!traps?.mayWork && !skipsTrap && (traps.onTerm !== 'goes-on' || traps.isSameOnExit);

/** Python closes its files and tears its fixtures down on Ctrl-C, but just dies of TERM. */
const tidiesOnlyOnInterrupt = ({ kind, pid }: ProcessReading, look: Look): boolean =>
  kind !== 'shell' && !look.mayHandleTerm(pid) && !!look.catchesInterrupt?.(pid);

/**
 * The wait after TERM. Before KILL it tries what Ctrl-C would have done: a database may be waiting for its clients, as
 * Postgres does, and a parent for its workers among the targets, which have had no signal yet.
 */
async function prepareWait(targets: ListedProcess[], look: Look, given: SaveLimits): Promise<AwaitEnd> {
  let wasUrgent = false;
  const isUrgent: SaveLimits['isUrgent'] = (state) => {
    wasUrgent = !!given.isUrgent?.(state);
    return wasUrgent;
  };
  const limits = { ...given, isUrgent };
  const awaitEnd = await look.prepareForSaves(targets, limits);
  const tree = new ProcessTree(findAgain(look, targets));
  const isDatabase = ({ tool = '' }: ProcessReading): boolean => DATA_SERVERS.has(tool);
  // A runner would replace its workers, and has nothing to save.
  const mayAwaitWorkers = (one: ProcessReading): boolean =>
    !!look.catchesTerm?.(one.pid) && !isRepeatableKind(one.kind) && tree.childrenOf(one).length > 0;
  return async (asked, graceMs, kernel) => {
    const due = await awaitEnd(asked, graceMs, kernel);
    const waiting = due
      .flatMap(({ pid }) => tree.get(pid) ?? [])
      .filter((one) => isDatabase(one) || mayAwaitWorkers(one));
    if (wasUrgent || waiting.length === 0) return due;
    const databases = waiting.filter(isDatabase);
    const again = await look.prepareForSaves(
      waiting,
      databases.length > 0 ? { ...limits, quietMs: LONGEST_SAVE_MS } : limits,
    );
    signalAll(databases, 'SIGINT', kernel);
    signalAll(
      lostFrom(waiting, databases).flatMap((one) => tree.childrenOf(one)),
      'SIGTERM',
      kernel,
    );
    await awaitAll(waiting, graceMs, kernel, again);
    return due;
  };
}

/**
 * Pauses the rest of a line, and returns what resumes it. Should we die first, its `scripts` stay paused while the targets
 * save, and its stages, which that save may write to, do not.
 */
async function hold(
  held: Effect[],
  scripts: Effect[],
  targets: ListedProcess[],
  look: Look,
  kernel: Kernel,
): Promise<() => Promise<unknown>> {
  // Unlike a job's stop, this pauses under job control too: the shell that would notice is itself a script or prompt here.
  const paused = held.filter((one) => !wouldStopParent(one, look.processes));
  const stages = lostFrom(paused, scripts);
  const resumeAfter = targets.flatMap(({ pid, identity }) =>
    held.some((one) => one.pid === pid) ? [] : { pid, identity },
  );
  const pausers = [new Pauser(() => stages), new Pauser(() => lostFrom(paused, stages), { resumeAfter })];
  for (const pauser of pausers) pauser.pause();
  if (held.length > 0) await kernel.sleep(STOP_MS);
  const stopDraining = drainInputOf(withFate(stages, 'reader'));
  return () => {
    stopDraining();
    return Promise.all(pausers.map((pauser) => pauser.release()));
  };
}

export async function endLines(
  targets: ListedProcess[],
  effects: Effect[],
  look: Look,
  { kernel, floodedFiles = [], onWait }: { kernel: Kernel; floodedFiles?: string[] } & Pick<SaveLimits, 'onWait'>,
): Promise<Ending<ListedProcess>[]> {
  const limits = { quietMs: QUIET_HANDLER_MS, isUrgent: watchUrgency(floodedFiles), onWait };
  const awaitEnd = await prepareWait(targets, look, limits);
  const obstacles = findObstacles(targets, kernel);
  // One that has several of these fates gets the signal of the last.
  const all = (['reader', 'writer', 'failing', 'held', 'script'] as const).flatMap((fate) => withFate(effects, fate));
  const rest = [...new Map(all.map((one) => [one.pid, one])).values()];
  const signal = (some: Effect[]): unknown =>
    signalAll(some, (one) => one.signal ?? (tidiesOnlyOnInterrupt(one, look) ? 'SIGINT' : 'SIGTERM'), kernel);
  const held = rest.filter((one) => isHeld(one, look));
  for (const prompt of withFate(effects, 'prompt')) {
    const terminal = look.terminalOf(prompt.pid);
    if (signalAll([prompt], 'SIGINT', kernel)[0] === 'sent' && terminal) dropTypedAhead(terminal);
  }
  const scripts = withFate(rest, 'failing', 'held', 'script');
  const release = await hold(held, scripts, targets, look, kernel);
  signal([...scripts, ...withFate(rest, 'reader')]);

  const last = targets.filter(({ pid }) => scripts.some((script) => script.pid === pid));
  const first = targets.filter((target) => !last.includes(target));
  const tests = findAgain(look, first).filter((one) => one.kind === 'test' && tidiesOnlyOnInterrupt(one, look));
  for (const name of ['SIGINT', 'SIGCONT'] as const) signalAll(tests, name, kernel);
  await awaitEnd(tests, TEARDOWN_MS, kernel);
  const endings = await terminate(first, { kernel, awaitEnd });
  // Only now, or the target would seem to have left by itself.
  signal(withFate(rest, 'writer'));
  // A script's trap may remove what such a reader still needs.
  if (scripts.length > 0) await awaitExits(withFate(effects, 'finishing'), LONGEST_SAVE_MS, kernel);
  await release();
  await awaitExits(last, scripts.some(runsTrap) ? LONGEST_SAVE_MS : CONFIRM_MS, kernel);
  endings.push(...(await terminate(last, { kernel, awaitEnd })));

  // The end of a script or parent can take a target before our own signal comes.
  const wasTaken = (target: ListedProcess, outcome: Outcome): boolean =>
    !obstacles[targets.indexOf(target)] && (outcome === 'gone' || (outcome === 'changed' && scripts.length > 0));
  return endings.map(({ target, outcome }) => ({
    target,
    outcome: wasTaken(target, outcome) ? 'terminated' : outcome,
  }));
}
