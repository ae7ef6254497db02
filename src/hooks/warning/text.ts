// The words of a warning, within a budget of words.

import type { Caller, Conduct } from '../../core/session.ts';
import { formatClock } from '../../core/units.ts';
import type { Light, Verdict } from '../../core/verdict.ts';
import { isRecovering } from '../../core/verdict.ts';
import { culpritLine, whoseIs } from './culprit-line.ts';
import { codeSpan, countWords, phrase } from './quoting.ts';

export const MAX_WARNING_WORDS = 120;
/** More reasons or culprits than this could never fit in a warning. */
const MAX_LISTED = 8;

const ONE_STEP = 'Take one heavy step at a time, through `mac-pressure run -- COMMAND`, with no fan-out.';

const CONDUCT: Record<Exclude<Light, 'GREEN'>, Record<Conduct, string>> = {
  YELLOW: {
    interactive:
      'Finish your current work and start nothing heavy. Queue what cannot wait with `mac-pressure run -- COMMAND`.',
    autonomous: ONE_STEP,
  },
  RED: {
    interactive: 'Stop starting work. Fix what is yours, and tell the person the rest.',
    autonomous:
      'Fix what is yours, then run `mac-pressure wait --until yellow --timeout 600`. ' +
      'If still RED, run `mac-pressure escalate "NOTE"` and stop.',
  },
  UNKNOWN: {
    interactive: 'Tell the person once that the monitor is down, unless you already have. Then go on.',
    autonomous: ONE_STEP,
  },
};

function heading({ light, at, source }: Verdict): string {
  return `[mac-pressure ${formatClock(at)}] The machine is ${light}${source === 'trace' ? ' (a replayed trace)' : ''}`;
}

export function faultText({ fault, lastLight }: Verdict): string {
  const last = lastLight && lastLight !== 'UNKNOWN' ? ` It was last ${lastLight}.` : '';
  const mend = fault?.mend ?? 'mac-pressure doctor';
  const isCommand = mend.startsWith('mac-pressure');
  return `${phrase(fault?.cause ?? 'no cause is known', 36)}.${last} To mend it: ${(isCommand && codeSpan(mend)) || phrase(mend, 24)}.`;
}

function litText(verdict: Verdict, conductText: string, caller: Caller): string {
  const { conduct } = caller;
  const reasons = verdict.reasons.slice(0, MAX_LISTED).map(({ text }) => phrase(text, 20));
  const culprits = verdict.culprits
    .map((culprit) => ({ culprit, whose: whoseIs(culprit, caller) }))
    .sort((a, b) => Number(b.whose === 'Yours') - Number(a.whose === 'Yours'))
    .slice(0, MAX_LISTED)
    .map(({ culprit }) => culpritLine(culprit, caller));
  const advice = culprits.length === 0 && verdict.reasons.find(({ recovering }) => !recovering)?.advice;

  function compose(reasonCount: number, culpritCount: number): string {
    const isCut = reasonCount < verdict.reasons.length || culpritCount < verdict.culprits.length;
    return [
      `${[heading(verdict), reasons.slice(0, reasonCount).join('; ')].filter(Boolean).join(': ')}.`,
      isRecovering(verdict) && 'It is recovering: the cause has ended, and the light will clear by itself.',
      ...culprits.slice(0, culpritCount),
      advice && `${conduct === 'interactive' ? 'Ask the person' : 'For the person'}: ${phrase(advice, 36)}.`,
      isCut && '`mac-pressure` lists the rest.',
      verdict.blind.includes('host') && 'The host is not visible.',
      conductText,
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
export function warningText(verdict: Verdict, audience: Caller): string {
  if (verdict.light === 'GREEN') return allClearText(verdict);
  if (verdict.light === 'UNKNOWN')
    return `${heading(verdict)}: ${faultText(verdict)}\n${CONDUCT.UNKNOWN[audience.conduct]}`;
  return litText(verdict, CONDUCT[verdict.light][audience.conduct], audience);
}
