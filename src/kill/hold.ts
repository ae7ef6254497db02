// Keeps the rest of a killed line from acting until its job has ended.

import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { Pauser, wouldStopParent } from '../admission/job/pauser.ts';
import { tryLook } from '../core/errors.ts';
import { lostFrom } from '../core/lists.ts';
import type { ListedProcess } from '../core/verdict.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { tryStat } from '../store/files.ts';
import { type Effect, withFate } from './effects.ts';
import type { Look } from './look.ts';

/** A signal that comes before a stop has taken effect is acted on first. */
const STOP_MS = 50;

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

/**
 * Pauses the rest of a line, and returns what resumes it. Should we die first, its `scripts` stay paused while the targets
 * save, and its stages, which that save may write to, do not.
 */
export async function hold(
  rest: Effect[],
  scripts: Effect[],
  targets: ListedProcess[],
  look: Look,
  kernel: Kernel,
): Promise<() => Promise<unknown>> {
  const held = rest.filter((one) => isHeld(one, look));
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
