// Ends a kill's targets with the rest of their lines. As after Ctrl-C, the job gets one signal and time to save, and only
// then does its script run a trap and leave.

import { Pauser, wouldStopParent } from '../admission/job/pauser.ts';
import type { ListedProcess } from '../core/verdict.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { findObstacles, signalAll } from '../process/end/signal.ts';
import { awaitExits, CONFIRM_MS, type Outcome, terminate } from '../process/end/terminate.ts';
import { type Effect, withFate } from './effects.ts';
import type { Look } from './look.ts';
import { dropTypedAhead } from './terminal.ts';

/** A signal that comes before a stop has taken effect is acted on first. */
const STOP_MS = 50;

/** A stage that is held keeps its pipe open while the job saves, and cannot act on its closing. */
function isHeld({ fate, pid, kind, catchesTerm }: Effect, { processes }: Look): boolean {
  // The job may need more input to notice its signal, so only what runs steps is held.
  if (fate === 'writer') return kind === 'shell' || processes.some(({ ppid }) => ppid === pid);
  // A reader's handler must come before the end of its input.
  return fate !== 'reader' || !catchesTerm;
}

export async function endLines(
  targets: ListedProcess[],
  effects: Effect[],
  look: Look,
  kernel: Kernel,
): Promise<Map<ListedProcess, Outcome>> {
  const awaitEnd = await look.prepareForSaves?.(targets);
  const obstacles = findObstacles(targets, kernel);
  // One that has several of these fates gets the signal of the last.
  const all = (['reader', 'writer', 'failing', 'held', 'script'] as const).flatMap((fate) => withFate(effects, fate));
  const rest = [...new Map(all.map((one) => [one.pid, one])).values()];
  const signal = (some: Effect[]): unknown => signalAll(some, (one) => one.signal ?? 'SIGTERM', kernel);
  const held = rest.filter((one) => isHeld(one, look));
  for (const prompt of withFate(effects, 'prompt')) {
    const terminal = look.terminalOf(prompt.pid);
    if (signalAll([prompt], 'SIGINT', kernel)[0] === 'sent' && terminal) dropTypedAhead(terminal);
  }
  // Unlike a job's stop, this pauses under job control too: the shell that would notice is itself a script or prompt here.
  const pauser = new Pauser(() => held.filter((one) => !wouldStopParent(one, look.processes)));
  pauser.pause();
  if (held.length > 0) await kernel.sleep(STOP_MS);
  const scripts = withFate(rest, 'failing', 'held', 'script');
  signal([...scripts, ...withFate(rest, 'reader')]);

  const last = targets.filter(({ pid }) => scripts.some((script) => script.pid === pid));
  const first = targets.filter((target) => !last.includes(target));
  const endings = await terminate(first, { kernel, awaitEnd });
  // Only now, or the target would seem to have left by itself.
  signal(withFate(rest, 'writer'));
  await pauser.release();
  await awaitExits(last, CONFIRM_MS, kernel);
  endings.push(...(await terminate(last, { kernel, awaitEnd })));

  // The end of a script or parent can take a target before our own signal comes.
  const wasTaken = (target: ListedProcess, outcome: Outcome): boolean =>
    !obstacles[targets.indexOf(target)] && (outcome === 'gone' || (outcome === 'changed' && scripts.length > 0));
  return new Map(endings.map(({ target, outcome }) => [target, wasTaken(target, outcome) ? 'terminated' : outcome]));
}
