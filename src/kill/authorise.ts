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
import { type KnockOn, type Look, restOfLine } from './knock-on.ts';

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
function describeLine({ scripts, writers, readers }: KnockOn): string {
  return [
    scripts.length > 0 && `${namesOf(scripts)} would go on with its next steps`,
    writers.length > 0 && `${namesOf(writers)} would die of the broken pipe`,
    readers.length > 0 && `${namesOf(readers)} would take a part of its input for the whole`,
  ]
    .filter(Boolean)
    .join(', and ');
}

function questionFor({ culprit, members }: Choice, rest: ProcessReading[]): string {
  const line = `, and the rest of its script or line: ${namesOf(rest)}. With --only, that is left to itself`;
  const ends = `This ends ${printable(namesOf(members), 1000)}${rest.length > 0 ? line : ''}.`;
  return `${printable(culprit.text)}\n${ends}\nThis needs your word: ${consentReason(culprit)}. End it?`;
}

/** Throws a refusal unless the caller may end it. */
export async function authorise(choice: Choice, knockOn: KnockOn, look: Look, request: Asking): Promise<void> {
  const { culprit, members } = choice;
  const refused = `${printable(culprit.id)} was left alone`;
  const staying = knockOn.writers.filter(({ pid }) => look.protectedPids.has(pid));
  if (staying.length > 0) throw refusal(`${refused}: ${namesOf(staying)} writes to it, and is never to be ended.`);
  const permission = permissionToEnd(culprit, request.caller, members);
  if (permission === 'yes') return;
  if (permission === 'no') {
    throw refusal(`${refused}: an autonomous run may kill only what it started. ${GO_ON}`);
  }
  const rest = request.reach === 'only' ? [] : restOfLine(knockOn);
  const isMoreThanShown = rest.length > 0 && !request.reach;
  if (await request.askPerson(questionFor(choice, rest), isMoreThanShown)) return;
  if (!isMoreThanShown) {
    throw refusal(`${refused}: ${consentReason(culprit)}. Only the person can decide; if they agree, add --confirmed.`);
  }
  throw refusal(
    `${refused}: it is one step of a script or line, where ${describeLine(knockOn)}. Only the person can decide: ` +
      'add --confirmed --whole-line to end all of that, or --confirmed --only to end this step alone.',
  );
}
