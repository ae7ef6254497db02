// The part of `report` from which a person can judge whether protect has earned being switched on.
import { printable } from '../../core/safe-text.ts';
import { formatDuration, formatMoment, plural } from '../../core/units.ts';
import type { EventCounts } from '../../history/report/events.ts';
import {
  type OomKills,
  type ProtectSummary,
  type ReportedDeed,
  type ReportedOomKill,
  SHORTLY_BEFORE_MS,
} from '../../history/report/protect.ts';
import { DEED_TYPES, type DeedType } from '../../store/event-log.ts';
import type { Paint } from './paint.ts';

const SHOWN = 5;
/** Room for the command that resumes a closed session. */
const TEXT_LIMIT = 600;

const DEED_WORDS: Record<DeedType, (count: number) => string> = {
  held: (count) => `held ${plural(count, 'command')}`,
  swept: (count) => `swept leftovers ${plural(count, 'time')}`,
  paused: (count) => `paused ${plural(count, 'command')}`,
  resumed: (count) => `resumed ${plural(count, 'command')}`,
  ended: (count) => `ended ${plural(count, 'command')}`,
  'left-paused': (count) => `left ${plural(count, 'command')} paused`,
  'idle-closed': (count) => `closed ${plural(count, 'idle session')}`,
};

const listCounts = (counts: EventCounts): string =>
  DEED_TYPES.flatMap((type) => (counts[type] ? DEED_WORDS[type](counts[type]) : [])).join(', ');

const deedLine = ({ at, text, isDry }: ReportedDeed): string =>
  `  ${formatMoment(at)}  ${isDry ? '(not done) ' : ''}${printable(text, TEXT_LIMIT)}`;

function deedLines({ done, wouldHaveDone, latest }: ProtectSummary): string[] {
  if (latest.length === 0) return ['  It found nothing to do.'];
  const [real, dry] = [listCounts(done), listCounts(wouldHaveDone)];
  return [
    ...(real ? [`  It ${real}.`] : []),
    ...(dry ? [`  While off, it would have ${dry}.`] : []),
    ...latest.slice(0, SHOWN).map(deedLine),
  ];
}

function killLines({ at, text, deedBefore: deed }: ReportedOomKill): string[] {
  const before = deed
    ? `${deed.isDry ? 'was off, and would have acted' : 'had acted'} ${formatDuration(at - deed.at)} before (${deed.type})`
    : `found nothing to do in the ${formatDuration(SHORTLY_BEFORE_MS)} before`;
  return [`  ${formatMoment(at)}  ${printable(text, TEXT_LIMIT)}`, `    Protect ${before}.`];
}

function oomLines(kills: OomKills | null): string[] {
  if (!kills) return ['  Not known: only Linux counts the processes that it kills for memory.'];
  const { count, afterDeed, afterDryDeed, latest } = kills;
  if (count === 0) return ['  None while the monitor watched.'];
  const parts: [number, string][] = [
    [afterDryDeed, 'that protect, while off, saw coming'],
    [afterDeed, 'although protect had acted'],
    [count - afterDeed - afterDryDeed, 'that protect did not see coming'],
  ];
  const split = parts.flatMap(([part, words]) => (part > 0 ? `${part} ${words}` : []));
  return [`  ${plural(count, 'kill')}: ${split.join('; ')}.`, ...latest.slice(0, SHOWN).flatMap(killLines)];
}

export function protectSections(protect: ProtectSummary, paint: Paint): string[][] {
  const hint = protect.isOn ? [] : [paint('faint', '  To switch it on: mac-pressure protect on')];
  return [
    [paint('strong', `Protect (now ${protect.isOn ? 'on' : 'off'})`), ...deedLines(protect), ...hint],
    [paint('strong', "The kernel's OOM kills"), ...oomLines(protect.oomKills)],
  ];
}
