import type { Conduct } from '../../model/hook.ts';
import type { Action, Culprit } from '../../model/verdict.ts';
import { codeSpan, phrase } from './words.ts';

export type Whose = 'Yours' | 'Abandoned' | "Someone else's";

/** Steps that end and remove nothing, so that any agent may take them. */
const HARMLESS: Action[] = ['wait', 'reduce-fanout', 'read-logs', 'change-setting'];
const FOR_THE_PERSON: Action[] = ['close-session', 'ask-person'];

export function whoseIs({ owner, fix, processes }: Culprit, sessionPid: number | undefined): Whose {
  // A kill is only ever offered for something that a session started, so one without an owner has outlived it.
  if (owner ? owner.ended : fix.action === 'kill') return 'Abandoned';
  const isOwn = owner ? owner.pid === sessionPid : processes.some(({ pid }) => pid === sessionPid);
  return isOwn ? 'Yours' : "Someone else's";
}

function stepOf({ fix }: Culprit): string {
  if (!fix.command) return phrase(fix.text, 30);
  return `${phrase(fix.text, 16)}: ${codeSpan(fix.command) ?? '`mac-pressure` gives the command'}`;
}

function adviceOn(culprit: Culprit, whose: Whose, conduct: Conduct): string {
  const { action } = culprit.fix;
  const step = stepOf(culprit);
  const isInteractive = conduct === 'interactive';
  const isPersons = FOR_THE_PERSON.includes(action);
  const mayAct = whose === 'Yours' || (whose === 'Abandoned' && isInteractive);
  if (HARMLESS.includes(action) || (mayAct && !isPersons)) return `Fix: ${step}`;
  // Nothing records who made a container or a file, but the agent that did knows.
  const mayBeOwn = !culprit.owner && (action === 'stop-container' || action === 'remove-file');
  if (!isInteractive && !mayBeOwn) return 'Leave it to the person';
  const saysWhoActs = (isPersons || mayBeOwn) && step.split('`')[0]?.includes('the person');
  if (saysWhoActs) return `Fix: ${step}`;
  if (!mayBeOwn) return `Ask the person: ${step}`;
  return `${isInteractive ? 'Ask the person, unless you made it' : 'Only if you made it'}: ${step}`;
}

export function culpritLine(culprit: Culprit, whose: Whose, conduct: Conduct): string {
  return `- ${whose}: ${phrase(culprit.text, 26)}. ${adviceOn(culprit, whose, conduct)}.`;
}
