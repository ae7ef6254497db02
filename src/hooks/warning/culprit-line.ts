import { END_COMMAND } from '../../clients/permissions.ts';
import { isKill, killTargetsOf, stepForPerson, stepWithoutRun, traitsOf } from '../../core/fix.ts';
import type { Caller } from '../../core/session.ts';
import type { Culprit } from '../../core/verdict.ts';
import { isOwn, permissionToEnd, standingOf } from '../../signals/who-may-end-what.ts';
import { type Means, mayWrap } from './means.ts';
import { codeSpan, countWords, phrase } from './quoting.ts';

/** What has no one owner, such as a file or a cause that is not visible, may as well be the caller's. */
export function whoseIs(culprit: Culprit, caller: Caller): 'Yours' | 'Abandoned' | "Someone else's" | undefined {
  if (standingOf(culprit) === 'disposable') return 'Abandoned';
  if (!culprit.owner) return undefined;
  return isOwn(culprit, caller) ? 'Yours' : "Someone else's";
}

/** The words say when not to run the command, so it goes only with all of them. */
function stepOf(text: string, command: string | undefined): string {
  const words = phrase(text, 30);
  if (!command || countWords(text) > 30) return words;
  return `${words}: ${codeSpan(command) ?? '`mac-pressure` gives the command'}`;
}

/** A command that the client would deny is left out. */
const ifAllowed = (command: string | undefined, { commands }: Means): string | undefined =>
  commands === 'listed' ? undefined : command;

/** For a fix that is this agent's to take. */
function ownStep({ fix }: Culprit, caller: Caller, means: Means): string {
  const { command } = fix;
  const text = mayWrap(means) ? fix.text : stepWithoutRun(fix);
  const targets = killTargetsOf(fix);
  if (!targets) return `Fix: ${stepOf(text, ifAllowed(command, means))}`;
  if (means.mayRunEnd) return `Fix: ${stepOf(text, `${END_COMMAND} ${targets}`)}`;
  if (means.commands !== 'listed' && !means.isSandboxed) return `Fix: ${stepOf(text, command)}`;
  if (caller.conduct === 'autonomous')
    return 'Fix: if no needed work is lost, stop it with your own tools; else tell the person';
  if (means.commands === 'listed') return `Ask the person: ${stepOf(stepForPerson(fix), command)}`;
  return `Fix, outside your sandbox: ${stepOf(text, command)}`;
}

function adviceOn(culprit: Culprit, caller: Caller, means: Means): string {
  const { fix, owner } = culprit;
  const { takenBy, destroys } = traitsOf(fix);
  const isInteractive = caller.conduct === 'interactive';
  const mayAct = isKill(fix)
    ? permissionToEnd(culprit, caller) === 'yes'
    : takenBy === 'anyone' || (takenBy === 'owner' && isOwn(culprit, caller));
  if (mayAct || (takenBy === 'owner' && !owner && !destroys)) return ownStep(culprit, caller, means);
  const personsStep = stepOf(stepForPerson(fix), fix.command);
  // Nothing records who made a container or a file, but the agent that did knows.
  if (takenBy === 'owner' && !owner && !isKill(fix)) {
    if (isInteractive) return `Ask the person, unless you made it: ${personsStep}`;
    return `Only if you made it: ${stepOf(stepForPerson(fix), ifAllowed(fix.command, means))}`;
  }
  return isInteractive ? `Ask the person: ${personsStep}` : 'Leave it to the person';
}

export function culpritLine(culprit: Culprit, caller: Caller, means: Means): string {
  const whose = whoseIs(culprit, caller);
  return `- ${whose ? `${whose}: ` : ''}${phrase(culprit.text, 26)}. ${adviceOn(culprit, caller, means)}.`;
}
