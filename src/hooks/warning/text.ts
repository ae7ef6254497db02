// The words of a warning, within a budget of words.

import { DOCTOR_COMMAND, mendText } from '../../core/alert.ts';
import { whenItClears } from '../../core/heavy-work.ts';
import type { Caller } from '../../core/session.ts';
import { formatClock } from '../../core/units.ts';
import { adviceFor, isRecovering, lastLightText, type Verdict } from '../../core/verdict.ts';
import { OUTER_MACHINE } from '../../store/light/outer-verdict.ts';
import { conductText } from './conduct.ts';
import { culpritLine, whoseIs } from './culprit-line.ts';
import type { Means } from './means.ts';
import { codeSpan, countWords, phrase } from './quoting.ts';

export const MAX_WARNING_WORDS = 120;
/** More reasons or culprits than this could never fit in a warning. */
const MAX_LISTED = 8;

function heading({ light, at, source }: Verdict): string {
  return `[mac-pressure ${formatClock(at)}] The machine is ${light}${source === 'trace' ? ' (a replayed trace)' : ''}`;
}

export function unknownText(verdict: Verdict, introduce = mendText): string {
  const { cause, mend } = verdict.fault ?? { cause: 'no cause is known', mend: DOCTOR_COMMAND };
  const step = (mend.startsWith('mac-pressure') && codeSpan(mend)) || phrase(mend, 24);
  return [`${phrase(cause, 36)}.`, lastLightText(verdict), `${introduce(step)}.`].filter(Boolean).join(' ');
}

function litText(verdict: Verdict, caller: Caller, means: Means): string {
  const { conduct } = caller;
  const reasons = verdict.reasons.slice(0, MAX_LISTED).map(({ text }) => phrase(text, 20));
  const culprits = verdict.culprits
    .map((culprit) => ({ culprit, whose: whoseIs(culprit, caller) }))
    .sort((a, b) => Number(b.whose === 'Yours') - Number(a.whose === 'Yours'))
    .slice(0, MAX_LISTED)
    .map(({ culprit }) => culpritLine(culprit, caller, means));
  // A culprit's line and general advice together would not fit.
  const advice = culprits.length === 0 && verdict.reasons.map((reason) => adviceFor(verdict, reason)).find(Boolean);

  function compose(reasonCount: number, culpritCount: number): string {
    const isCut = reasonCount < verdict.reasons.length || culpritCount < verdict.culprits.length;
    return [
      `${[heading(verdict), reasons.slice(0, reasonCount).join('; ')].filter(Boolean).join(': ')}.`,
      isRecovering(verdict) &&
        `It is recovering: the cause has ended, and the light will clear ${whenItClears(verdict)}.`,
      ...culprits.slice(0, culpritCount),
      advice && `${conduct === 'interactive' ? 'Ask the person' : 'For the person'}: ${phrase(advice, 36)}.`,
      isCut && means.commands !== 'listed' && '`mac-pressure` lists the rest.',
      verdict.blind.includes(OUTER_MACHINE) && 'The host is not visible.',
      conductText(verdict, conduct, means),
    ]
      .filter(Boolean)
      .join('\n');
  }

  // One reason and one culprit are always given. Further fixes are worth more than further reasons.
  const fits = (text: string): boolean => countWords(text) <= MAX_WARNING_WORDS;
  let [reasonCount, culpritCount] = [1, 1];
  while (culpritCount < culprits.length && fits(compose(reasonCount, culpritCount + 1))) culpritCount++;
  while (reasonCount < reasons.length && fits(compose(reasonCount + 1, culpritCount))) reasonCount++;
  return compose(fits(compose(reasonCount, culpritCount)) ? reasonCount : 0, culpritCount);
}

export const allClearText = (verdict: Verdict): string =>
  `${heading(verdict)} again. Earlier warnings no longer hold: work as usual.`;

/** What an agent reads. For GREEN it is the all-clear that follows a warning. */
export function warningText(verdict: Verdict, audience: Caller, means: Means): string {
  if (verdict.light === 'GREEN') return allClearText(verdict);
  if (verdict.light !== 'UNKNOWN') return litText(verdict, audience, means);
  const mayMend = means.commands !== 'listed' && !means.isSandboxed;
  const fault = unknownText(verdict, mayMend ? mendText : (step) => `For the person: ${step}`);
  return `${heading(verdict)}: ${fault}\n${conductText(verdict, audience.conduct, means)}`;
}
