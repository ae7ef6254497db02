// Ends a kill's targets with the rest of their lines. As after Ctrl-C, the job gets one signal and time to save, and only
// then does its script run a trap and leave.

import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { LONGEST_SAVE_MS, QUIET_HANDLER_MS, type SaveLimits } from '../process/end/saving.ts';
import { findObstacles, signalAll } from '../process/end/signal.ts';
import { awaitExits, CONFIRM_MS, type Ending, type Outcome, terminate } from '../process/end/terminate.ts';
import { type Effect, withFate } from './effects.ts';
import { hold } from './hold.ts';
import { findAgain, type Look } from './look.ts';
import { dropTypedAhead } from './terminal.ts';
import { watchUrgency } from './urgency.ts';
import { prepareWait } from './wait.ts';

/** A fixture may wait for its server to stop before it puts the data back. */
const TEARDOWN_MS = 15_000;

const runsTrap = ({ traps, skipsTrap }: Effect): boolean =>
  !!traps?.mayWork && !skipsTrap && (traps.onTerm !== 'goes-on' || traps.isSameOnExit);

/** Python closes its files and tears its fixtures down on Ctrl-C, but just dies of TERM. */
const tidiesOnlyOnInterrupt = ({ kind, pid }: ProcessReading, look: Look): boolean =>
  kind !== 'shell' && !look.mayHandleTerm(pid) && !!look.catchesInterrupt?.(pid);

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
  // Not Ctrl-C, which a stage may take for the end of its work, and store a part or remove its source.
  const signal = (some: Effect[]): unknown => signalAll(some, (one) => one.signal ?? 'SIGTERM', kernel);
  for (const prompt of withFate(effects, 'prompt')) {
    const terminal = look.terminalOf(prompt.pid);
    if (signalAll([prompt], 'SIGINT', kernel)[0] === 'sent' && terminal) dropTypedAhead(terminal);
  }
  const scripts = withFate(rest, 'failing', 'held', 'script');
  const release = await hold(rest, scripts, targets, look, kernel);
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
