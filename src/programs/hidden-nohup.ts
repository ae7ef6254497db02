// Whether a process on which `nohup` leaves no trace may be under it, for a session's process and a job's alike. Pure.

import type { Classification } from './classify.ts';

interface Start {
  isPlain?: boolean;
  isWrapped?: boolean;
}

type Starter = Pick<Classification, 'kind' | 'tool' | 'isScript'> & Pick<Start, 'isWrapped'>;

/** True unless its own start, or what started it, shows otherwise. `starter` is left out where that is gone. */
export function isNohupPossible({ isPlain, isWrapped }: Start, starter?: Starter): boolean {
  if (isPlain) return false;
  // A shell's line is the evidence. One that says `nohup` counts as a script.
  if (!starter || starter.isScript || starter.tool === 'make') return true;
  // A wrapper that the parent did not come through was typed in a shell that is gone.
  return starter.kind !== 'shell' && !!isWrapped && !starter.isWrapped;
}
