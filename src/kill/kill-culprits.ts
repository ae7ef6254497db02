// `mac-pressure --kill`: from what was typed, through permission, to the signals.
import { clientTitle } from '../clients/index.ts';
import { refusal } from '../core/errors.ts';
import { printable, quoteName } from '../core/safe-text.ts';
import type { Caller } from '../core/session.ts';
import type { Culprit, ListedProcess, Verdict } from '../core/verdict.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { findObstacles, signalAll } from '../process/end/signal.ts';
import { isGone, OUTCOME_TEXT, type Outcome, terminate } from '../process/end/terminate.ts';
import { isKept } from '../process/facts.ts';
import { namesOf } from '../sessions/close/report.ts';
import { PROTECTED_KINDS, permissionToEnd, standingOf } from '../signals/who-may-end-what.ts';
import { type Choice, chooseTargets } from './choose.ts';
import { findAgain, findKnockOn, type KnockOn, type Look } from './knock-on.ts';

export interface KillRequest {
  /** PIDs and culprit ids. */
  targets: string[];
  dryRun: boolean;
  caller: Caller;
  /** Resolves to whether the person agrees. `hasWriters`: work that no verdict showed them would end too. */
  askPerson(question: string, hasWriters: boolean): Promise<boolean>;
  /** Called again after the person has answered, which can take longer than a verdict lives. */
  readState(): { verdict: Verdict; kept: ListedProcess[] };
  look(): Promise<Look>;
  beforeSignal?(targets: { pid: number }[]): void;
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
  /** The shells that were waiting for them, and whose line was cut short. */
  shells: Pick<ListedProcess, 'pid' | 'name'>[];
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

const isDisposable = ({ culprit }: Choice): boolean => standingOf(culprit) === 'disposable';

/** Nothing depends on what is disposable, or it would not be. `all` is every process that the kill ends. */
function knockOnOf(choice: Choice, all: ListedProcess[], look: Look): KnockOn {
  const members = isDisposable(choice) ? [] : choice.members.filter((member) => all.includes(member));
  const { scripts, prompts, writers } = findKnockOn(look, members);
  const isOutside = ({ pid }: { pid: number }): boolean => !all.some((member) => member.pid === pid);
  return { scripts: scripts.filter(isOutside), prompts, writers: writers.filter(isOutside) };
}

/** A verdict can be half a minute old, and a browser taken into use since. */
function refuseIfInUse(choice: Choice, look: Look): void {
  const inUse = isDisposable(choice) ? findAgain(look, choice.members).filter(({ kind }) => kind === 'server') : [];
  if (inUse.length === 0) return;
  throw refusal(`${printable(choice.culprit.id)} was left alone: ${namesOf(inUse)} is in use now.`);
}

function questionFor({ culprit, members }: Choice, { scripts, prompts, writers }: KnockOn): string {
  const shells = [...scripts, ...prompts];
  return [
    printable(culprit.text),
    `This ends ${printable(namesOf(members), 1000)}.`,
    shells.length > 0 && `The rest of the line or script of ${namesOf(shells)} will not run.`,
    writers.length > 0 && `It also ends ${namesOf(writers)}, by breaking its pipe.`,
    `This needs your word: ${consentReason(culprit)}. End it?`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Throws a refusal unless the caller may end it. */
async function authorise(choice: Choice, knockOn: KnockOn, kept: ListedProcess[], request: KillRequest): Promise<void> {
  const { culprit, members } = choice;
  const refused = `${printable(culprit.id)} was left alone`;
  const staying = knockOn.writers.filter((one) => PROTECTED_KINDS.has(one.kind) || isKept(kept, one));
  if (staying.length > 0) throw refusal(`${refused}: ${namesOf(staying)} writes to it, and is never to be ended.`);
  const permission = permissionToEnd(culprit, request.caller, members);
  if (permission === 'yes') return;
  if (permission === 'no') {
    throw refusal(`${refused}: an autonomous run may kill only what it started. ${GO_ON}`);
  }
  const hasWriters = knockOn.writers.length > 0;
  if (await request.askPerson(questionFor(choice, knockOn), hasWriters)) return;
  const [because, flags] = hasWriters
    ? [`${namesOf(knockOn.writers)} writes to it, and would end too`, '--confirmed --with-writers']
    : [consentReason(culprit), '--confirmed'];
  throw refusal(`${refused}: ${because}. Only the person can decide; if they agree, add ${flags}.`);
}

function settle(member: ListedProcess, outcome: Outcome | undefined, targets: string[]): KilledMember {
  if (!outcome) return { ...member, outcome: member.protected ? 'protected' : 'kept', isSettled: false };
  // Whoever typed a PID meant the process that has it now, and that one was refused.
  const isMistaken = outcome === 'reused' && targets.map(Number).includes(member.pid);
  const isSettled = !isMistaken && (outcome === 'would-end' || isGone({ target: member, outcome }));
  return { ...member, outcome, isSettled };
}

const endableOf = (choices: Choice[], kept: ListedProcess[]): ListedProcess[] =>
  choices.flatMap(({ members }) => members).filter((member) => !member.protected && !isKept(kept, member));

/** Ends what the verdict offers and the caller may end. Throws a refusal, before any signal, if one target is not. */
export async function killCulprits(request: KillRequest): Promise<KilledGroup[]> {
  const { targets, dryRun, readState, kernel } = request;
  const before = readState();
  const choices = chooseTargets(before.verdict, targets);
  for (const choice of choices) refuseIfUnseen(choice, kernel);
  let look = await request.look();
  for (const choice of choices) {
    refuseIfInUse(choice, look);
    await authorise(choice, knockOnOf(choice, endableOf(choices, before.kept), look), before.kept, request);
  }

  const { verdict, kept } = readState();
  // Throws if the verdict has stopped offering them while the person was thinking.
  chooseTargets(verdict, targets);
  const hasAsked = choices.some(({ culprit, members }) => permissionToEnd(culprit, request.caller, members) !== 'yes');
  if (hasAsked) look = await request.look();
  const toEnd = endableOf(choices, kept);
  const knockOns = choices.map((choice) => knockOnOf(choice, toEnd, look));
  const scripts = [...new Set(knockOns.flatMap((knockOn) => knockOn.scripts))];
  const prompts = [...new Set(knockOns.flatMap((knockOn) => knockOn.prompts))];
  if (!dryRun) {
    request.beforeSignal?.([...scripts, ...toEnd]);
    // Not waited for: a script with a trap acts on it only once its command has ended.
    signalAll(scripts, 'SIGTERM', kernel);
    signalAll(prompts, 'SIGINT', kernel);
  }
  const endings = await terminate(toEnd, { dryRun, kernel });
  const outcomes = new Map(endings.map(({ target, outcome }) => [target, outcome]));
  return choices.map((choice, index) => {
    const knockOn = knockOns[index] as KnockOn;
    return {
      culprit: choice.culprit,
      members: choice.members.map((member) => settle(member, outcomes.get(member), targets)),
      shells: [...knockOn.scripts, ...knockOn.prompts].map(({ pid, name }) => ({ pid, name })),
    };
  });
}
