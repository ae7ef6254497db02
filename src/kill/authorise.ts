// Whether the caller of a kill may end what it names, and what the person is asked.
import { clientTitle } from '../clients/index.ts';
import { inProject } from '../clients/session-names.ts';
import { refusal } from '../core/errors.ts';
import { lostFrom } from '../core/lists.ts';
import { namesOf, SHOWN_PIDS } from '../core/process-names.ts';
import { printable, quotePath } from '../core/safe-text.ts';
import type { Caller } from '../core/session.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { Culprit } from '../core/verdict.ts';
import { permissionToEnd } from '../signals/who-may-end-what.ts';
import type { Choice } from './choose.ts';
import {
  dyingAnyway,
  type Effect,
  type Fate,
  GOES_ON,
  type Reach,
  restOfLine,
  waitersIn,
  withFate,
  within,
} from './effects.ts';
import { findAgain, type Look } from './look.ts';

export interface Asking {
  /** What was chosen for the rest of a target's script or line. An agent's own is otherwise ended whole. */
  reach?: Reach;
  caller: Caller;
  /** Resolves to whether the person agrees. `isMoreThanShown`: the kill reaches further than the verdict says. */
  askPerson(question: string, isMoreThanShown: boolean): Promise<boolean>;
}

/** This command cannot tell which others the caller's client allows, so the first step needs none. */
const GO_ON =
  'Do light work, then stop and say why in your final message. If you may run them: mac-pressure wait, then mac-pressure escalate.';

function consentReason({ owner }: Culprit): string {
  if (!owner) return "it may be the person's own work";
  if (owner.ended) return 'its session has ended, but somebody may still want it';
  const { pid, client, project } = owner;
  return `it belongs to a living session (${client ? clientTitle(client) : 'an agent'}${inProject(project)}, PID ${pid})`;
}

/** `words` follow the names of those that have one of these fates. */
function say(effects: Effect[], fates: Fate[], words: string): string | false {
  const some = withFate(effects, ...fates);
  return some.length > 0 && `${namesOf(some)} ${words}`;
}

function describeDeletion(effects: Effect[]): string | false {
  const files = effects.flatMap(({ mayDelete = [] }) => mayDelete.map(quotePath)).join(', ');
  const words = `make may delete a target that its recipe has changed, so first copy ${files || 'any such file'}`;
  return effects.some(({ mayDelete }) => mayDelete) && words;
}

/** What would become of the rest of its line, if the target alone were ended. */
function describeLine(effects: Effect[]): string {
  return [
    say(effects, ['script', 'prompt', 'failing'], GOES_ON),
    say(effects, ['unstopped'], `${GOES_ON} unless it is first stopped by hand`),
    describeDeletion(effects),
    say(effects, ['writer'], 'would die with it'),
    say(effects, ['doomed', 'exposed'], 'may die with it'),
    say(effects, ['endangered'], 'may then be ended too'),
    say(effects, ['reader'], 'would take a part of its input for the whole'),
  ]
    .filter(Boolean)
    .join(', and ');
}

const reachedBy = (line: Effect[]): Effect[] => [...restOfLine(line), ...withFate(line, 'doomed')];

/** What ending the whole line would take. */
function describeWhole(line: Effect[], failing: Effect[] = []): string {
  const rest = restOfLine(line);
  const catching = rest.filter(({ catchesTerm }) => catchesTerm);
  const stubborn = rest.filter(({ skipsTrap }) => skipsTrap);
  const tidy = rest.filter(({ traps, skipsTrap, catchesTerm }) => traps?.mayWork && !skipsTrap && !catchesTerm);
  const trapping = tidy.filter(({ kind }) => kind === 'shell');
  const abrupt = lostFrom(tidy, trapping);
  const [prompts, endangered] = [withFate(line, 'prompt'), withFate(line, 'endangered')];
  return [
    [namesOf([...failing, ...reachedBy(line)]), prompts.length > 0 && `the line typed at ${namesOf(prompts)}`]
      .filter(Boolean)
      .join(', '),
    trapping.length > 0 && ` (${namesOf(trapping)} may run a trap or other clean-up)`,
    abrupt.length > 0 && ` (${namesOf(abrupt)} may skip the clean-up that follows a failed step, such as a finally)`,
    catching.length > 0 &&
      ` (${namesOf(catching)} may catch TERM, and then tidy up or still go on, unless it is first stopped by hand)`,
    stubborn.length > 0 && ` (${namesOf(stubborn)} without any trap for TERM, after which it could go on)`,
    endangered.length > 0 && `, and perhaps with them ${namesOf(endangered)}`,
  ]
    .filter(Boolean)
    .join('');
}

/** Why an agent needs the person's word even for its own command, if it does. */
function beyondItsOwn(line: Effect[], dying: Effect[], look: Look, { members }: Choice): string | undefined {
  const kept = dying.filter(({ pid }) => look.keptPids.has(pid));
  if (kept.length > 0) return `${namesOf(kept)} is kept, and may die with it`;
  // A job's marks can make it an agent's, though the queue or script that runs it is the person's.
  const [target] = findAgain(look, members);
  const all = new Set([
    ...reachedBy(line),
    ...withFate(line, 'prompt', 'failing'),
    ...withFate(dying, 'writer', 'doomed'),
  ]);
  const strangers = [...all].filter(({ owner }) => owner === undefined || owner !== target?.owner);
  if (strangers.length === 0) return undefined;
  const wayOut = strangers.some((one) => dying.includes(one))
    ? 'which may die with it'
    : 'and --only leaves that alone';
  return `this session did not start ${namesOf(strangers)}, ${wayOut}`;
}

/** An agent's own line is not ended whole unasked where that may do more than cut it short. */
const isDoubtful = ({ fate, traps, catchesTerm }: Effect): boolean =>
  ['endangered', 'doomed', 'exposed'].includes(fate) ||
  (['script', 'reader', 'writer'].includes(fate) && !!(traps?.mayWork || catchesTerm));

function questionFor(
  { culprit, members }: Choice,
  { line, dying, beyond }: Record<'line' | 'dying' | 'beyond', Effect[]>,
  reason: string,
): string {
  return [
    printable(culprit.text),
    `This ends ${printable(namesOf(members), 1000)}.`,
    say(line, ['failing'], 'fails with it.'),
    describeDeletion([...line, ...beyond]),
    reachedBy(line).length > 0 &&
      `Unless you pass --only, it also ends the rest of its script or line: ${describeWhole(line)}.`,
    dying.length > 0 && `${namesOf(dying)} may die with it even under --only.`,
    say(beyond, ['script', 'prompt'], `${GOES_ON}. To end that too, answer no and pass --whole-line.`),
    say(beyond, ['unstopped'], `${GOES_ON}, unless you first stop it by hand.`),
    withFate(line, 'prompt').length > 0 && 'The rest of its line, and what was typed ahead, is dropped, as by Ctrl-C.',
    `This needs your word: ${reason}. End it?`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Throws a refusal unless the caller may end it. `effects` are all that `--whole-line` would have. */
export async function authorise(choice: Choice, effects: Effect[], look: Look, request: Asking): Promise<void> {
  const { culprit, members } = choice;
  const { caller, reach } = request;
  const refuse = (why: string): Error => refusal(`${printable(culprit.id)} was left alone: ${why}`);
  const protectedIn = (some: ProcessReading[]): string =>
    namesOf(some.filter(({ pid }) => look.protectedPids.has(pid)));
  const permission = permissionToEnd(culprit, caller, members);
  if (permission === 'no') throw refuse(`an autonomous run may kill only what it started. ${GO_ON}`);
  const [line, dying] = [within(effects, reach), dyingAnyway(effects)];
  const lost = protectedIn(withFate([...new Set([...dying, ...line])], 'writer', 'doomed'));
  if (lost) throw refuse(`${lost} could die with it, and is never to be ended.`);

  const only =
    dying.length > 0
      ? `--only signals this step alone, but ${namesOf(dying)} may still die with it`
      : '--only ends this step alone';
  const beyond = waitersIn(effects).filter((one) => !line.includes(one));
  const step = `it is one step of a script or line, where ${describeLine(effects)}`;
  const staying = protectedIn(withFate(line, 'reader', 'endangered'));
  if (staying) throw refuse(`${step}. To end all of that could end ${staying}, which is never to be ended. ${only}.`);
  const whole = describeWhole(effects, withFate(effects, 'failing'));
  const choices = `${whole && `--whole-line also ends ${whole}, and `}${only}`;
  // It would pass for a promise that nothing goes on.
  if (reach === 'whole-line' && !whole && beyond.length + dying.length > 0)
    throw refuse(`${step}. Even so, ${choices}.`);
  const objection = permission === 'yes' ? beyondItsOwn(line, dying, look, choice) : undefined;
  const reason = objection ?? consentReason(culprit);
  if (objection && caller.conduct === 'autonomous') throw refuse(`${step}. But ${reason}.`);
  if (permission === 'yes' && !objection) {
    if (reach || (beyond.length === 0 && !line.some(isDoubtful))) return;
    throw refuse(`${step}. Choose: with mac-pressure --kill, ${choices}.`);
  }
  const isMoreThanShown = reachedBy(line).length + dying.length + beyond.length > 0 && !reach;
  if (await request.askPerson(questionFor(choice, { line, dying, beyond }, reason), isMoreThanShown)) return;
  if (isMoreThanShown) throw refuse(`${step}. Only the person can decide: beside --confirmed, ${choices}.`);
  const names = printable(namesOf(members, SHOWN_PIDS), 1000);
  throw refuse(`${reason}. It would end ${names}. Only the person can decide; if they agree, add --confirmed.`);
}
