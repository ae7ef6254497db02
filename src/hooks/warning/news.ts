// Whether a warning is news to a listener, which decides whether it is worth an interruption.

import { shortHash } from '../../core/hash.ts';
import { forHeavyWork } from '../../core/heavy-work.ts';
import type { Light, Verdict } from '../../core/verdict.ts';
import { isRecovering, newsIn } from '../../core/verdict.ts';

/** Tells one warning from another. It leaves out the readings, which move all the time. */
export interface Digest {
  light: Light;
  hash: string;
}

/** `start`: a prompt, or the start of a session or subagent. `heavy`: the start or end of heavy work. */
export type Occasion = 'start' | 'heavy' | 'ordinary';

/** In place of a hash: a recovery is one piece of news, whichever of its alerts clears first. */
const RECOVERING = 'recovering';

/** How the hash begins when heavy work may go on a step at a time, or freely. The later, the more is allowed. */
const EASINGS = [RECOVERING, 'free'];

const easeOf = ({ hash }: Digest): number => EASINGS.findIndex((easing) => hash.startsWith(easing));

export function digestOf(verdict: Verdict): Digest {
  if (verdict.light === 'YELLOW' && isRecovering(verdict)) return { light: verdict.light, hash: RECOVERING };
  const work = forHeavyWork(verdict);
  const easing = work.light === 'GREEN' ? 'free' : isRecovering(work) ? RECOVERING : '';
  return { light: verdict.light, hash: easing + shortHash([...newsIn(verdict), verdict.fault?.mend].join('\n')) };
}

/** Whether a listener whose last warning was `heard` is told the `current` one. */
export function isNews(heard: Digest | undefined, current: Digest, occasion: Occasion): boolean {
  if (current.light === 'GREEN') return heard !== undefined;
  // One that was told to hold back starts nothing heavy, so it hears of any easing after any tool call.
  if (heard && current.hash === RECOVERING) return heard.hash !== RECOVERING;
  if (occasion === 'start' || (heard && easeOf(current) > easeOf(heard))) return true;
  const mayInterrupt = occasion === 'heavy' || current.light === 'RED';
  if (!heard) return mayInterrupt;
  return heard.light !== current.light || (mayInterrupt && heard.hash !== current.hash);
}
