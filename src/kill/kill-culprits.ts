// `mac-pressure --kill`: from what was typed, through permission, to the signals.
import { clientTitle } from '../clients/index.ts';
import { refusal } from '../core/errors.ts';
import { printable, quoteName } from '../core/safe-text.ts';
import type { Caller } from '../core/session.ts';
import type { Culprit, ListedProcess, Verdict } from '../core/verdict.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { findObstacles } from '../process/end/signal.ts';
import { isGone, OUTCOME_TEXT, type Outcome, terminate } from '../process/end/terminate.ts';
import { isKept } from '../process/facts.ts';
import { permissionToEnd } from '../signals/who-may-end-what.ts';
import { type Choice, chooseTargets } from './choose.ts';

export interface KillRequest {
  /** PIDs and culprit ids. */
  targets: string[];
  dryRun: boolean;
  caller: Caller;
  /** Resolves to whether the person agrees. */
  askPerson(question: string): Promise<boolean>;
  /** Called again after the person has answered, which can take longer than a verdict lives. */
  readState(): { verdict: Verdict; kept: ListedProcess[] };
  beforeSignal?(targets: ListedProcess[]): void;
  kernel: Kernel;
}

export interface KilledMember extends ListedProcess {
  outcome: Outcome | 'kept' | 'protected';
  /** It is gone, or in a dry run would be. */
  isSettled: boolean;
}

export interface KilledGroup {
  culprit: Culprit;
  members: KilledMember[];
}

/** This command cannot tell which others the caller's client allows, so the first step needs none. */
const GO_ON =
  'Do light work, then stop and say why in your final message. If you may run them: mac-pressure wait, then mac-pressure escalate.';

/** A sandbox that hides the processes hides the caller's session too, so a refusal about ownership would mislead. */
function refuseIfUnseen({ culprit, members }: Choice, kernel: Kernel): void {
  const obstacles = findObstacles(members, kernel);
  for (const obstacle of ['forbidden', 'unverifiable'] as const) {
    if (obstacles.every((found) => found === obstacle))
      throw refusal(`${printable(culprit.id)} was ${OUTCOME_TEXT[obstacle]}.`);
  }
}

function consentReason({ owner }: Culprit): string {
  if (!owner) return "it may be the person's own work";
  if (owner.ended) return 'its session has ended, but somebody may still want it';
  const { pid, client, project } = owner;
  const where = project ? ` in ${quoteName(project)}` : '';
  return `it belongs to a living session (${client ? clientTitle(client) : 'an agent'}${where}, PID ${pid})`;
}

/** Throws a refusal unless the caller may end it. */
async function authorise(choice: Choice, { caller, askPerson, kernel }: KillRequest): Promise<void> {
  const { culprit, members } = choice;
  refuseIfUnseen(choice, kernel);
  const permission = permissionToEnd(culprit, caller, members);
  if (permission === 'yes') return;
  const refused = `${printable(culprit.id)} was left alone`;
  if (permission === 'no') {
    throw refusal(`${refused}: an autonomous run may kill only what it started. ${GO_ON}`);
  }
  const because = consentReason(culprit);
  if (await askPerson(`${printable(culprit.text)}\nThis needs your word: ${because}. End it?`)) return;
  throw refusal(`${refused}: ${because}. Only the person can decide; if they agree, add --confirmed.`);
}

function settle(member: ListedProcess, outcome: Outcome | undefined, targets: string[]): KilledMember {
  if (!outcome) return { ...member, outcome: member.protected ? 'protected' : 'kept', isSettled: false };
  // Whoever typed a PID meant the process that has it now, and that one was refused.
  const isMistaken = outcome === 'reused' && targets.map(Number).includes(member.pid);
  const isSettled = !isMistaken && (outcome === 'would-end' || isGone({ target: member, outcome }));
  return { ...member, outcome, isSettled };
}

/** Ends what the verdict offers and the caller may end. Throws a refusal, before any signal, if one target is not. */
export async function killCulprits(request: KillRequest): Promise<KilledGroup[]> {
  const { targets, dryRun, readState, kernel } = request;
  const choices = chooseTargets(readState().verdict, targets);
  for (const choice of choices) await authorise(choice, request);

  const { verdict, kept } = readState();
  // Throws if the verdict has stopped offering them while the person was thinking.
  chooseTargets(verdict, targets);
  const toEnd = choices
    .flatMap(({ members }) => members)
    .filter((member) => !member.protected && !isKept(kept, member));
  if (!dryRun) request.beforeSignal?.(toEnd);
  const endings = await terminate(toEnd, { dryRun, kernel });
  const outcomes = new Map(endings.map(({ target, outcome }) => [target, outcome]));
  return choices.map((choice) => ({
    culprit: choice.culprit,
    members: choice.members.map((member) => settle(member, outcomes.get(member), targets)),
  }));
}
