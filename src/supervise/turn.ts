// Whether an agent has finished its task. Its transcripts outlast it, so they can tell however it has ended.

import type { ProcessReading } from '../core/snapshot.ts';
import { START_SLACK_MS } from '../process/facts.ts';
import { ProcessTree } from '../process/tree.ts';
import { hasScheduledTask, hasSubagentAtWork, turnOf } from '../sessions/close/working.ts';
import { isHeadless } from '../sessions/conduct.ts';
import { isMidTurn, isUnfinishedSince, lastTurnStep } from '../sessions/conversation.ts';
import type { OpenSession } from '../sessions/open-session.ts';
import { isPassive } from '../signals/disposable.ts';
import type { TurnNote } from './state.ts';
import { isAtRest, programOf, type StopPlan, scriptsAbove } from './stop-plan.ts';

/** A client also shows dialogs once its turn is over. */
const asksInMidTurn = ({ status, client, transcript }: OpenSession): boolean =>
  status === 'waiting' && !!transcript && !!isMidTurn(client, transcript);

const isUnfinished = ({ client, transcript, process }: OpenSession, wasDone?: boolean): boolean =>
  !!transcript && isUnfinishedSince(client, transcript, process.startedAt - START_SLACK_MS, wasDone);

const onlyFollows = (command: ProcessReading[]): boolean =>
  command.some(({ name }) => name === 'tail') &&
  command.every((one) => isPassive(one, command) && one.name !== 'sleep');

/** A test may listen too, or start a server. */
const serves = (command: ProcessReading[]): boolean =>
  command.find((one) => !isPassive(one, command))?.kind !== 'test' &&
  command.some((one) => one.kind === 'server' || one.listens);

/** A command whose end would begin its next turn. Nobody waits for the end of a server, a watcher or a `tail -f`. */
function awaitsCommand({ plan, own = [] }: StopPlan): boolean {
  if (!own.some(({ mayAwaitCommands }) => mayAwaitCommands)) return false;
  const tree = new ProcessTree(plan.work);
  return plan.work
    .filter((one) => !tree.parentOf(one))
    .map((top) => tree.withDescendants([top]))
    .some((command) => !serves(command) && !onlyFollows(command));
}

/** At rest with its task behind it. One that awaits an answer, a command or a time that it has set itself has more to do. */
export const isDone = (stop: StopPlan): boolean =>
  isAtRest(stop) &&
  !awaitsCommand(stop) &&
  !stop.own?.some((one) => asksInMidTurn(one) || hasScheduledTask(one, Date.now()));

/** What a look at a living unit adds to `note`. Nothing is noted of a program, whose exit code tells. */
export function noteTurn(stop: StopPlan, note: TurnNote | undefined, at: number): TurnNote | undefined {
  const { own } = stop;
  if (!own) return note;
  const runsAlone = own.some(({ client, process, transcript }) => isHeadless(client, process.pid, transcript));
  const hasNextStep = runsAlone && scriptsAbove(stop).length > 0;
  if (own.length === 0 || programOf(stop).length > 0 || hasNextStep) return undefined;
  const transcripts = own.flatMap(({ client, transcript }) => (transcript ? { client, transcript } : []));
  // A client that is leaving no longer says where it writes.
  if (transcripts.length === 0 && !own.some((one) => turnOf(one, at))) return note;
  const step = lastStepIn({ transcripts, at });
  // Only a new turn undoes that. A hook, as at its exit, is none.
  const staysDone = note?.isDone && step && step.at <= note.at;
  const seen = { transcripts, at, wasDone: note?.wasDone };
  if (!(staysDone || isAtRest(stop)) || own.some((one) => isUnfinished(one, seen.wasDone))) return seen;
  // A headless run is at rest after a failure too.
  const isDoneNow = staysDone ? true : isDone(stop) && (!runsAlone || undefined);
  return { ...seen, isDone: isDoneNow, wasDone: seen.wasDone || (isDoneNow && !!step) || undefined };
}

/** The last step of any turn in them, and whether every turn has come to its proper end. */
export function lastStepIn({ transcripts }: TurnNote): { at: number; isComplete: boolean } | undefined {
  const steps = transcripts.flatMap(({ client, transcript }) => lastTurnStep(client, transcript) ?? []);
  if (steps.length === 0) return undefined;
  return { at: Math.max(...steps.map(({ at }) => at)), isComplete: steps.every(({ isLast }) => isLast) };
}

/** What was seen holds until the transcripts show more. */
export function hasFinished(note: TurnNote, now: number): boolean {
  const step = lastStepIn(note);
  if (note.isDone !== undefined && (!step || step.at <= note.at)) return note.isDone;
  return (
    !!step?.isComplete && !note.transcripts.some((one) => hasScheduledTask(one, now) || hasSubagentAtWork(one, now))
  );
}
