import { DOCTOR_COMMAND, mendText } from '../core/alert.ts';
import { stepForPerson } from '../core/fix.ts';
import { formatDuration } from '../core/units.ts';
import { adviceFor, isTable, type Reason, TABLE_NOUNS, type Verdict } from '../core/verdict.ts';
import { CALM_MS, type News } from './throttle.ts';
import type { Trouble } from './troubles.ts';

export interface Message {
  title: string;
  body: string;
}

const SUBJECTS = { cpu: 'CPU', memory: 'memory', disk: 'disk', docker: 'Docker', other: 'your rule' };

const subjectOf = ({ resource }: Reason): string => (isTable(resource) ? TABLE_NOUNS[resource][1] : SUBJECTS[resource]);

export const titled = (text: string, source: Verdict['source'] = 'live'): string =>
  `mac-pressure: ${text}${source === 'trace' ? ' [trace]' : ''}`;

/** A banner shows only its first lines, so the culprit and the fix come before the reading. */
function linesOf({ reason, culprit }: Trouble, verdict: Verdict): (string | undefined)[] {
  const { fault } = verdict;
  if (!reason) return [fault && `The light cannot be trusted: ${fault.cause}`, fault && mendText(fault.mend)];
  const advice = adviceFor(verdict, reason);
  if (!culprit) return [reason.text, advice && `Fix: ${advice}`];
  const { text, fix } = culprit;
  return [text, `Fix: ${stepForPerson(fix)}`, fix.command && `Run: ${fix.command}`, reason.text];
}

export function messageFor(news: News, verdict: Verdict): Message {
  if (news.kind === 'recovery') {
    return { title: titled('GREEN again', verdict.source), body: 'The machine has room. Heavy work can go on.' };
  }
  const subjects = news.troubles.flatMap(({ reason }) => (reason ? subjectOf(reason) : [])).join(', ');
  const light = news.troubles[0]?.reason?.light ?? 'UNKNOWN';
  const lines = news.troubles.flatMap((trouble) => linesOf(trouble, verdict));
  if (news.isFlapping) lines.push(`It keeps returning: no all-clear until ${formatDuration(CALM_MS)} of GREEN.`);
  return {
    title: titled(subjects ? `${light} (${subjects})` : light, verdict.source),
    body: lines.filter(Boolean).join('\n'),
  };
}

export const deathMessage = (source: Verdict['source']): Message => ({
  title: titled('UNKNOWN (the monitor died or is stuck)', source),
  body: `Agents get no warnings until it is back.\nRun: ${DOCTOR_COMMAND}`,
});
