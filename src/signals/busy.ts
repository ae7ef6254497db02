// How much CPU makes a process active, or busy.
import type { ProcessKind } from '../core/kinds.ts';

/** A process that uses less only waits, and takes no part in a load. */
export const ACTIVE_CORES = 0.05;
/** A machine with one such process is not calm, and is worth a closer look. */
export const BUSY_CORES = 0.25;
/** Keeping cores busy is what these are for, so they are never hogs, and nothing asks what they move. */
export const BUSY_BY_NATURE: ReadonlySet<ProcessKind> = new Set(['vm', 'model', 'system']);
