import { isKill, stepForPerson, traitsOf } from '../../core/fix.ts';
import type { Caller } from '../../core/session.ts';
import type { Culprit } from '../../core/verdict.ts';
import { isOwn, permissionToEnd, standingOf } from '../../signals/who-may-end-what.ts';
import { codeSpan, phrase } from './quoting.ts';

export function whoseIs(culprit: Culprit, caller: Caller): 'Yours' | 'Abandoned' | "Someone else's" {
  if (standingOf(culprit) === 'disposable') return 'Abandoned';
  return isOwn(culprit, caller) ? 'Yours' : "Someone else's";
}

function stepOf(text: string, command: string | undefined): string {
  if (!command) return phrase(text, 30);
  return `${phrase(text, 16)}: ${codeSpan(command) ?? '`mac-pressure` gives the command'}`;
}

function adviceOn(culprit: Culprit, caller: Caller): string {
  const { fix, owner } = culprit;
  const { takenBy, destroys } = traitsOf(fix);
  const isInteractive = caller.conduct === 'interactive';
  const mayAct = isKill(fix)
    ? permissionToEnd(culprit, caller) === 'yes'
    : takenBy === 'anyone' || (takenBy === 'owner' && isOwn(culprit, caller));
  if (mayAct || (takenBy === 'owner' && !owner && !destroys)) return `Fix: ${stepOf(fix.text, fix.command)}`;
  const personsStep = stepOf(stepForPerson(fix), fix.command);
  // Nothing records who made a container or a file, but the agent that did knows.
  if (takenBy === 'owner' && !owner && !isKill(fix)) {
    return `${isInteractive ? 'Ask the person, unless you made it' : 'Only if you made it'}: ${personsStep}`;
  }
  return isInteractive ? `Ask the person: ${personsStep}` : 'Leave it to the person';
}

export function culpritLine(culprit: Culprit, caller: Caller): string {
  return `- ${whoseIs(culprit, caller)}: ${phrase(culprit.text, 26)}. ${adviceOn(culprit, caller)}.`;
}
