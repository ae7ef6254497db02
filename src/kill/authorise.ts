// Whether the caller of a kill may end what it names, and what the person is asked.
import { clientTitle } from '../clients/index.ts';
import { refusal } from '../core/errors.ts';
import { printable, quoteName } from '../core/safe-text.ts';
import type { Caller } from '../core/session.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { Culprit } from '../core/verdict.ts';
import { namesOf } from '../sessions/close/report.ts';
import { permissionToEnd } from '../signals/who-may-end-what.ts';
import type { Choice } from './choose.ts';
import { type KnockOn, NO_KNOCK_ON, restOfLine } from './knock-on.ts';
import { findAgain, type Look } from './look.ts';

export interface Asking {
  /** What was chosen for the rest of a target's script or line. An agent's own is otherwise ended whole. */
  reach?: 'whole-line' | 'only';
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
  const where = project ? ` in ${quoteName(project)}` : '';
  return `it belongs to a living session (${client ? clientTitle(client) : 'an agent'}${where}, PID ${pid})`;
}

/** What would become of the rest of its line, if the target alone were ended. */
function describeLine({ scripts, writers, readers, doomed }: KnockOn): string {
  return [
    scripts.length > 0 && `${namesOf(scripts)} may go on with its next steps`,
    writers.length > 0 && `${namesOf(writers)} would die with it`,
    doomed.length > 0 && `${namesOf(doomed)} would be killed by its trap`,
    readers.length > 0 && `${namesOf(readers)} would take a part of its input for the whole`,
  ]
    .filter(Boolean)
    .join(', and ');
}

const reachedBy = (line: KnockOn): ProcessReading[] => [...restOfLine(line), ...line.doomed];

/** What ending the whole line would take. */
function describeWhole(knockOn: KnockOn): string {
  const stubborn = knockOn.scripts.filter(({ skipsTrap }) => skipsTrap);
  const trapping = knockOn.scripts.filter(({ traps, skipsTrap }) => traps.mayWork && !skipsTrap);
  return [
    namesOf(reachedBy(knockOn)),
    trapping.length > 0 && ` (${namesOf(trapping)} may run a trap)`,
    stubborn.length > 0 && ` (${namesOf(stubborn)} without any trap for TERM, after which it could go on)`,
    knockOn.endangered.length > 0 && `, and perhaps with them ${namesOf(knockOn.endangered)}`,
  ]
    .filter(Boolean)
    .join('');
}

/** A job's marks can make it an agent's, though the queue or script that runs it is the person's. */
function strangersIn(line: KnockOn, [target]: ProcessReading[]): ProcessReading[] {
  const isOwn = ({ owner }: ProcessReading): boolean => owner !== undefined && owner === target?.owner;
  return [...reachedBy(line), ...line.prompts].filter((one) => !isOwn(one));
}

function questionFor({ culprit, members }: Choice, line: KnockOn, beyond: ProcessReading[], reason: string): string {
  return [
    printable(culprit.text),
    `This ends ${printable(namesOf(members), 1000)}.`,
    reachedBy(line).length > 0 &&
      `Unless you pass --only, it also ends the rest of its script or line: ${describeWhole(line)}.`,
    beyond.length > 0 &&
      `${namesOf(beyond)} may go on with its next steps. To end that too, answer no and pass --whole-line.`,
    line.prompts.length > 0 && 'The rest of its line, and what was typed ahead, is dropped, as by Ctrl-C.',
    `This needs your word: ${reason}. End it?`,
  ]
    .filter(Boolean)
    .join('\n');
}

interface Lines {
  /** What this kill reaches. */
  knockOn: KnockOn;
  /** What `--whole-line` would. Only that choice ends a program that waits for the target, or anything above one. */
  whole: KnockOn;
}

/** Throws a refusal unless the caller may end it. */
export async function authorise(choice: Choice, { knockOn, whole }: Lines, look: Look, request: Asking): Promise<void> {
  const { culprit, members } = choice;
  const { caller, reach } = request;
  const refuse = (why: string): Error => refusal(`${printable(culprit.id)} was left alone: ${why}`);
  const protectedIn = (some: ProcessReading[]): string =>
    namesOf(some.filter(({ pid }) => look.protectedPids.has(pid)));
  const permission = permissionToEnd(culprit, caller, members);
  if (permission === 'no') throw refuse(`an autonomous run may kill only what it started. ${GO_ON}`);
  const dying = protectedIn([...knockOn.writers, ...knockOn.doomed]);
  if (dying) throw refuse(`${dying} would die with it, and is never to be ended.`);

  const line = reach === 'only' ? NO_KNOCK_ON : knockOn;
  const beyond = whole.scripts.filter(({ pid }) => !knockOn.scripts.some((script) => script.pid === pid));
  const step = `it is one step of a script or line, where ${describeLine(whole)}`;
  const staying = protectedIn([...line.readers, ...line.endangered]);
  if (staying)
    throw refuse(
      `${step}. To end all of that could end ${staying}, which is never to be ended. --only ends this step alone.`,
    );
  const choices = `--whole-line also ends ${describeWhole(whole)}, and --only ends this step alone`;
  const strangers = permission === 'yes' ? strangersIn(line, findAgain(look, members)) : [];
  const reason =
    strangers.length > 0
      ? `this session did not start ${namesOf(strangers)}, and --only leaves that alone`
      : consentReason(culprit);
  if (strangers.length > 0 && caller.conduct === 'autonomous') throw refuse(`${step}. But ${reason}.`);
  if (permission === 'yes' && strangers.length === 0) {
    if (reach || (beyond.length + line.endangered.length === 0 && !line.scripts.some(({ traps }) => traps.mayWork)))
      return;
    throw refuse(`${step}. Choose: with mac-pressure --kill, ${choices}.`);
  }
  const isMoreThanShown = reachedBy(line).length + beyond.length > 0 && !reach;
  if (await request.askPerson(questionFor(choice, line, beyond, reason), isMoreThanShown)) return;
  if (isMoreThanShown) throw refuse(`${step}. Only the person can decide: beside --confirmed, ${choices}.`);
  throw refuse(`${reason}. Only the person can decide; if they agree, add --confirmed.`);
}
