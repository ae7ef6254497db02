// `mac-pressure --kill`: from what was typed, through permission, to the signals.

import { refusal } from '../core/errors.ts';
import { namesOf } from '../core/process-names.ts';
import { printable } from '../core/safe-text.ts';
import type { Culprit, ListedProcess, Verdict } from '../core/verdict.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { findObstacles } from '../process/end/signal.ts';
import { isGone, OUTCOME_TEXT, type Outcome, terminate } from '../process/end/terminate.ts';
import { isKept } from '../process/facts.ts';
import { standingOf } from '../signals/who-may-end-what.ts';
import { type Asking, authorise } from './authorise.ts';
import { type Choice, chooseTargets } from './choose.ts';
import { dyingAnyway, type Effect, restOfLine, waitersIn, withFate, within } from './effects.ts';
import { endLines } from './end-lines.ts';
import { isAwaited, takenIntoUse } from './in-use.ts';
import { findKnockOn } from './knock-on.ts';
import type { Look } from './look.ts';

export interface KillRequest extends Asking {
  /** PIDs and culprit ids. */
  targets: string[];
  dryRun: boolean;
  /** The person agreed earlier, to what was shown then. */
  isConfirmed?: boolean;
  /** Called again after the person has answered, which can take longer than a verdict lives. */
  readState(): { verdict: Verdict; kept: ListedProcess[] };
  look(): Promise<Look>;
  beforeSignal?(targets: { pid: number }[]): void;
  /** Is given those that have outlasted a grace, and may be saving. */
  onWait?(targets: { pid: number }[]): void;
  kernel: Kernel;
}

export interface KilledMember extends ListedProcess {
  outcome: Outcome | 'kept' | 'protected' | 'joined';
  /** It is gone, or in a dry run would be. */
  isSettled: boolean;
}

export interface KilledGroup {
  culprit: Culprit;
  members: KilledMember[];
  /** The rest of their script or line, which was cut short with them. */
  cutShort: Pick<ListedProcess, 'pid' | 'name'>[];
  /** What waited for them, was left alone, and may go on. */
  goingOn: KilledGroup['cutShort'];
  /** What got no signal, and may die with them. */
  atRisk: KilledGroup['cutShort'];
}

/** A sandbox that hides the processes hides the caller's session too, so a refusal about ownership would mislead. */
function refuseIfUnseen({ culprit, members }: Choice, kernel: Kernel): void {
  const obstacles = findObstacles(members, kernel);
  for (const obstacle of ['forbidden', 'unverifiable'] as const) {
    if (members.length > 0 && obstacles.every((found) => found === obstacle))
      throw refusal(`${printable(culprit.id)} was ${OUTCOME_TEXT[obstacle]}.`);
  }
}

const isDisposable = ({ culprit }: Choice): boolean => standingOf(culprit) === 'disposable';

/** `all` is every process that the kill ends. */
function knockOnOf(choice: Choice, all: ListedProcess[], look: Look): Effect[] {
  const members = choice.members.filter((member) => all.includes(member));
  const pids = new Set(all.map(({ pid }) => pid));
  // A target is shown already, but not that it would lose its trap.
  const isNews = ({ pid, fate, skipsTrap }: Effect): boolean =>
    !pids.has(pid) || fate === 'held' || fate === 'failing' || (fate === 'script' && !!skipsTrap);
  return findKnockOn(look, members).filter(isNews);
}

function asWanted(choice: Choice): Choice {
  const { culprit } = choice;
  return { ...choice, culprit: { ...culprit, fix: { ...culprit.fix, action: 'ask-person', killWithConsent: true } } };
}

function refuseIfInUse(choice: Choice, look: Look): void {
  const inUse = isDisposable(choice) ? takenIntoUse(look, choice.members) : [];
  if (inUse.length === 0) return;
  throw refusal(`${printable(choice.culprit.id)} was left alone: ${namesOf(inUse)} is in use now.`);
}

function settle(member: ListedProcess, outcome: Outcome | undefined, targets: string[]): KilledMember {
  if (!outcome) return { ...member, outcome: member.protected ? 'protected' : 'kept', isSettled: false };
  // Whoever typed a PID meant the process that has it now, and that one was refused.
  const isMistaken = outcome === 'reused' && targets.map(Number).includes(member.pid);
  const isSettled = !isMistaken && isGone({ target: member, outcome });
  return { ...member, outcome, isSettled };
}

/** Ends what the verdict offers and the caller may end. Throws a refusal, before any signal, if one target is not. */
export async function killCulprits(request: KillRequest): Promise<KilledGroup[]> {
  const { targets, dryRun, readState, kernel } = request;
  const before = readState();
  const choices = chooseTargets(before.verdict, targets, request.isConfirmed);
  for (const choice of choices) refuseIfUnseen(choice, kernel);
  const look = await request.look();
  const endable = choices
    .flatMap(({ members }) => members)
    .filter((one) => !one.protected && !isKept(before.kept, one));
  const knockOns: Effect[][] = [];
  for (const choice of choices) {
    refuseIfInUse(choice, look);
    const found = knockOnOf(choice, endable, look);
    const isWanted = isDisposable(choice) && isAwaited(look, choice.members, found);
    const effects = isDisposable(choice) && !isWanted ? [] : found;
    if (choice.members.length > 0) await authorise(isWanted ? asWanted(choice) : choice, effects, look, request);
    knockOns.push(effects);
  }

  const { verdict, kept } = readState();
  // Throws if the verdict has stopped offering them while the person was thinking.
  chooseTargets(verdict, targets);
  // The look is older than such a mark, which also covers children and the rest of a line.
  const keptSince = kept.filter((one) => !isKept(before.kept, one));
  if (keptSince.length > 0)
    throw refusal(`nothing was ended, since ${namesOf(keptSince)} was kept meanwhile. Run this again.`);
  const effects = choices.map(({ members }, index) => {
    const ending = members.filter((member) => endable.includes(member));
    // A line may have moved on meanwhile, and then its next steps are no longer those that were agreed to.
    return findObstacles(ending, kernel).includes(undefined) ? (knockOns[index] as Effect[]) : [];
  });
  const acted = within(effects.flat(), request.reach);
  if (!dryRun) request.beforeSignal?.([...restOfLine(acted), ...withFate(acted, 'failing'), ...endable]);
  const floodedFiles = choices.flatMap(({ culprit }) => culprit.file ?? []);
  const endings = dryRun
    ? await terminate(endable, { dryRun, kernel })
    : await endLines(endable, acted, look, { kernel, floodedFiles, onWait: request.onWait });
  const outcomes = new Map(endings.map(({ target, outcome }) => [target, outcome]));
  const named = (some: Effect[]): KilledGroup['cutShort'] => some.map(({ pid, name }) => ({ pid, name }));
  return choices.map((choice, index) => {
    const own = effects[index] as Effect[];
    const line = within(own, request.reach);
    const waiting = [...waitersIn(own), ...withFate(within(own, undefined), 'failing')];
    const cutShort = [...restOfLine(line), ...withFate(line, 'prompt', 'failing')];
    const atRisk = new Set([...dyingAnyway(own), ...withFate(line, 'doomed', 'endangered')]);
    return {
      culprit: choice.culprit,
      members: [
        ...choice.members.map((member) => settle(member, outcomes.get(member), targets)),
        ...choice.newcomers.map((member): KilledMember => ({ ...member, outcome: 'joined', isSettled: false })),
      ],
      cutShort: named(cutShort),
      atRisk: named([...atRisk].filter((one) => !cutShort.includes(one))),
      goingOn: named(waiting.filter((one) => !line.includes(one))),
    };
  });
}
