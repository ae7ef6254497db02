import { stepForPerson } from '../core/fix.ts';
import { formatDuration } from '../core/units.ts';
import { adviceFor, type Reason, type Verdict } from '../core/verdict.ts';
import { CALM_MS, type News } from './throttle.ts';
import type { Trouble } from './troubles.ts';

export interface Message {
  title: string;
  body: string;
}

const SUBJECTS: Record<Reason['resource'], string> = {
  cpu: 'CPU',
  memory: 'memory',
  disk: 'disk',
  processes: 'process table',
  ptys: 'terminals',
  files: 'open files',
  watches: 'file watches',
  ports: 'ports',
  docker: 'Docker',
  other: 'your rule',
};

export const titled = (text: string, source: Verdict['source'] = 'live'): string =>
  `mac-pressure: ${text}${source === 'trace' ? ' [trace]' : ''}`;

/** A banner shows only its first lines, so the culprit and the fix come before the reading. */
function linesOf({ reason, culprit }: Trouble, verdict: Verdict): (string | undefined)[] {
  const { fault } = verdict;
  if (!reason) return [fault && `The light cannot be trusted: ${fault.cause}`, fault && `Fix: ${fault.mend}`];
  const advice = adviceFor(verdict, reason);
  if (!culprit) return [reason.text, advice && `Fix: ${advice}`];
  const { text, fix } = culprit;
  return [text, `Fix: ${stepForPerson(fix)}`, fix.command && `Run: ${fix.command}`, reason.text];
}

export function messageFor(news: News, verdict: Verdict): Message {
  if (news.kind === 'recovery') {
    return { title: titled('GREEN again', verdict.source), body: 'The machine has room. Heavy work can go on.' };
  }
  const subjects = news.troubles.flatMap(({ reason }) => (reason ? SUBJECTS[reason.resource] : [])).join(', ');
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
  body: 'Agents get no warnings until it is back.\nRun: mac-pressure doctor',
});
