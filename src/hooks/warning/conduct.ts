// The last line of a warning: how to go on, in steps that this agent can take.

import { forHeavyWork, mayResume, whatToSpare } from '../../core/heavy-work.ts';
import type { Conduct } from '../../core/session.ts';
import type { Verdict } from '../../core/verdict.ts';
import { type Means, mayWrap } from './means.ts';

const QUEUED = 'Heavy commands queue by themselves.';
const STOP = 'stop, and say why in your final message';

function finishUp({ protect }: Verdict, means: Means): string {
  const finish = 'Finish your current work and start nothing heavy';
  if (protect) return `${finish} that can wait. ${QUEUED}`;
  if (mayWrap(means)) return `${finish}. Queue what cannot wait with \`mac-pressure run -- COMMAND\`.`;
  return `${finish}. Run what cannot wait alone, with few workers.`;
}

function oneStep({ protect }: Verdict, means: Means): string {
  if (protect) return `Take one heavy step at a time, with no fan-out. ${QUEUED}`;
  const how = mayWrap(means) ? 'through `mac-pressure run -- COMMAND`, with' : 'with few workers and';
  return `Take one heavy step at a time, ${how} no fan-out.`;
}

function sitOut({ protect }: Verdict, { commands, isSandboxed }: Means): string {
  if (commands !== 'any') {
    if (protect) return `Fix what is yours, then take one heavy step at a time. ${QUEUED}`;
    return `Fix what is yours, and do only light work. When none is left, ${STOP}.`;
  }
  // A sandbox lets `escalate` neither record nor notify.
  const giveUp = isSandboxed ? STOP : 'run `mac-pressure escalate "NOTE"` and stop';
  return `Fix what is yours, then run \`mac-pressure wait --until yellow\`. After eight time-outs, ${giveUp}.`;
}

function heavyWorkText(verdict: Verdict, conduct: Conduct, means: Means): string {
  const { light } = verdict;
  if (light === 'GREEN') return 'Fix what is yours. Other work may go on, builds and tests included.';
  if (mayResume(verdict)) return 'Work may resume, one heavy step at a time, with no fan-out.';
  if (conduct === 'autonomous') return light === 'RED' ? sitOut(verdict, means) : oneStep(verdict, means);
  if (light === 'RED') return 'Stop starting work. Fix what is yours, and tell the person the rest.';
  if (light === 'YELLOW') return finishUp(verdict, means);
  return 'Tell the person once that the monitor is down, unless you already have. Then go on.';
}

/** For a light that is not GREEN. */
export function conductText(verdict: Verdict, conduct: Conduct, means: Means): string {
  const work = forHeavyWork(verdict);
  // An agent that is to stop needs no list of what else to leave undone.
  return [...(work.light === 'RED' ? [] : whatToSpare(verdict).slice(0, 1)), heavyWorkText(work, conduct, means)].join(
    ' ',
  );
}
