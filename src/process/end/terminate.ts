import { lostFrom } from '../../core/lists.ts';
import { type Kernel, realKernel } from './kernel.ts';
import { readLineages, spawnersFirst } from './lineage.ts';
import { type Delivery, findObstacles, readTargets, signalAll } from './signal.ts';
import { isLiving, type Obstacle, type Target } from './verify.ts';

const GRACE_MS = 3000;
/** A process that is deep in swap takes seconds to give its memory back. */
export const CONFIRM_MS = 10_000;
const POLL_MS = 50;
const MAX_ROUNDS = 10;

/** `terminated` left on TERM, `killed` needed KILL, `survived` outlived both, and `would-end` is a dry run's. */
export type Outcome = 'terminated' | 'killed' | 'survived' | 'would-end' | Obstacle;

const LEAVE_SANDBOX =
  "Run this outside the sandbox. An agent that may not can stop its own work with its client's tools, and tell the " +
  'person the rest: mac-pressure install --allow-fixes lets its fixes out';

/** Each follows a process's name. */
export const OUTCOME_TEXT: Record<Outcome, string> = {
  terminated: 'ended on TERM',
  killed: 'outlasted TERM, ended by KILL',
  survived: 'still there after KILL: stuck in the kernel, often on a disk or a network mount',
  'would-end': 'would be ended',
  gone: 'already gone',
  reused: 'already gone; the PID now belongs to another process, which was left alone',
  changed: 'left alone: no longer the program that was listed',
  ancestor: 'left alone: this command runs under it',
  'other-user': 'left alone: it belongs to another user',
  unverifiable: `left alone: its identity cannot be checked from here (a sandbox or container, or an earlier boot). ${LEAVE_SANDBOX}`,
  forbidden: `left alone: the system forbids the signal, as an agent sandbox does. ${LEAVE_SANDBOX}`,
};

export interface Ending<T extends Target = Target> {
  target: T;
  outcome: Outcome;
}

/** Returns as soon as some are to get KILL, and is asked again about the rest. */
export type AwaitEnd = <T extends Target>(asked: T[], graceMs: number, kernel: Kernel) => Promise<T[]>;

export interface TerminateOptions {
  /** Between TERM and KILL. */
  graceMs?: number;
  /** Verifies, and sends nothing. */
  dryRun?: boolean;
  kernel?: Kernel;
  /** In place of the plain wait after TERM. */
  awaitEnd?: AwaitEnd;
}

/** It ended by our signal, and had not gone before. */
export const wasEnded = (outcome: string): boolean => outcome === 'terminated' || outcome === 'killed';

export const hadGone = (outcome?: string): boolean => outcome === 'gone' || outcome === 'reused';

/** Or would be, in a dry run. */
export const isGone = ({ outcome }: Ending): boolean =>
  wasEnded(outcome) || hadGone(outcome) || outcome === 'would-end';

function stillLiving<T extends Target>(targets: T[], kernel: Kernel): T[] {
  try {
    const table = readTargets(targets, kernel);
    return targets.filter((target) => isLiving(target, table.get(target.pid)));
  } catch {
    // Not being able to look never means "gone".
    return targets;
  }
}

/** Returns those that are still there after `timeoutMs`. */
export async function awaitExits<T extends Target>(targets: T[], timeoutMs: number, kernel = realKernel): Promise<T[]> {
  const deadline = kernel.nowMs() + timeoutMs;
  let living = stillLiving(targets, kernel);
  while (living.length > 0 && kernel.nowMs() < deadline) {
    await kernel.sleep(POLL_MS);
    living = stillLiving(living, kernel);
  }
  return living;
}

/** Waits until each has gone or is due, and returns those that are due. `onDue` is given them as soon as they are. */
export async function awaitAll<T extends Target>(
  asked: T[],
  graceMs: number,
  kernel: Kernel,
  awaitEnd: AwaitEnd,
  onDue?: (due: T[]) => void,
): Promise<T[]> {
  const due = await awaitEnd(asked, graceMs, kernel);
  if (due.length === 0) return due;
  onDue?.(due);
  const rest = stillLiving(lostFrom(asked, due), kernel);
  return rest.length > 0 ? [...due, ...(await awaitAll(rest, graceMs, kernel, awaitEnd, onDue))] : due;
}

async function endWave<T extends Target>(
  wave: T[],
  graceMs: number,
  kernel: Kernel,
  awaitEnd: AwaitEnd,
): Promise<Map<T, Outcome>> {
  const outcomes = new Map<T, Outcome>();
  for (const [index, delivery] of signalAll(wave, 'SIGTERM', kernel).entries()) {
    outcomes.set(wave[index] as T, delivery === 'sent' ? 'terminated' : delivery);
  }
  const asked = wave.filter((target) => outcomes.get(target) === 'terminated');
  // A paused process cannot act on TERM.
  signalAll(asked, 'SIGCONT', kernel);

  const deliveries: Delivery[] = [];
  const kill = (due: T[]): number => deliveries.push(...signalAll(due, 'SIGKILL', kernel));
  const stubborn = await awaitAll(asked, graceMs, kernel, awaitEnd, kill);
  const survivors = await awaitExits(stubborn, CONFIRM_MS, kernel);
  for (const [index, delivery] of deliveries.entries()) {
    const target = stubborn[index] as T;
    if (survivors.includes(target)) outcomes.set(target, delivery === 'sent' ? 'survived' : delivery);
    else if (delivery === 'sent') outcomes.set(target, 'killed');
  }
  return outcomes;
}

function wavesOf<T extends Target>(targets: T[], kernel: Kernel): T[][] {
  try {
    return spawnersFirst(targets, readLineages([...readTargets(targets, kernel).keys()], kernel));
  } catch {
    return [targets];
  }
}

/**
 * Verifies, sends TERM, waits, verifies again, sends KILL and confirms. A spawner is gone before its children are
 * touched, so it cannot replace them. Never throws; the endings are in the order of `targets`.
 */
export async function terminate<T extends Target>(targets: T[], options: TerminateOptions = {}): Promise<Ending<T>[]> {
  const { dryRun, kernel = realKernel, awaitEnd = awaitExits } = options;
  if (dryRun) {
    const obstacles = findObstacles(targets, kernel);
    return targets.map((target, index) => ({ target, outcome: obstacles[index] ?? 'would-end' }));
  }
  let { graceMs = GRACE_MS } = options;
  const outcomes = new Map<T, Outcome>();
  for (const wave of wavesOf(targets, kernel)) {
    const ended = await endWave(wave, graceMs, kernel, awaitEnd);
    for (const [target, outcome] of ended) outcomes.set(target, outcome);
    // However deep a tree that ignores TERM is, the waits add up to twice the grace.
    if ([...ended.values()].includes('killed')) graceMs /= 2;
  }
  return targets.map((target) => ({ target, outcome: outcomes.get(target) as Outcome }));
}

/**
 * Ends a tree that may still be changing: what `look` lists, again and again, since a process can fork or exec between
 * the look and the signal. Each round has half the grace of the one before.
 */
export async function terminateAll(look: () => Target[], graceMs: number, kernel = realKernel): Promise<void> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const endings = await terminate(look(), { graceMs: graceMs / 2 ** round, kernel });
    if (endings.every(({ outcome }) => outcome === 'survived')) return;
  }
}
