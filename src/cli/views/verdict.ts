import { ENGINE_TITLES, mendText } from '../../core/alert.ts';
import { forHeavyWork, mayResume, whatToSpare, whenItClears } from '../../core/heavy-work.ts';
import { firstFew } from '../../core/lists.ts';
import { printable } from '../../core/safe-text.ts';
import { formatClock, formatDuration } from '../../core/units.ts';
import {
  adviceFor,
  type Culprit,
  isLit,
  isRecovering,
  type Light,
  labelOf,
  lastLightText,
  type Reason,
  type Silences,
  type Verdict,
} from '../../core/verdict.ts';
import { OUTER_MACHINE } from '../../store/light/outer-verdict.ts';
import { leftoversLine } from './leftovers-line.ts';
import { type Paint, painter } from './paint.ts';

const SHOWN_CULPRITS = 5;
const SHOWN_BLIND = 6;

const MEANINGS: Record<Light, string> = {
  GREEN: 'there is room for heavy work',
  YELLOW: 'finish what is running, and start nothing heavy',
  RED: 'stop starting work, and fix the cause',
  UNKNOWN: 'the machine is not being watched',
};

const RESUME = 'work may resume a step at a time';

const OUTER_MACHINE_UNSEEN = 'The host is not visible from this container, so this light covers the container alone.';

function meaningOf(verdict: Verdict): string {
  const { light, fault } = verdict;
  const work = forHeavyWork(verdict);
  const meanwhile = work.light === 'RED' ? 'start no work yet' : RESUME;
  if (isRecovering(verdict)) return `recovering: ${meanwhile}, and the light will clear ${whenItClears(verdict)}`;
  if (!isLit(light)) return light === 'UNKNOWN' && fault ? printable(fault.cause) : MEANINGS[light];
  if (work.light === 'GREEN')
    return ['fix the cause; other work may go on', whatToSpare(verdict).join(' ')].filter(Boolean).join('. ');
  return mayResume(work) ? `fix the cause; ${RESUME}` : MEANINGS[work.light];
}

export const headline = (verdict: Verdict, paint: Paint): string =>
  `${paint(verdict.light, `● ${labelOf(verdict)}`)}  ${meaningOf(verdict)}`;

export function faultLines(verdict: Verdict, paint: Paint): string[] {
  const { light, fault } = verdict;
  const last = lastLightText(verdict);
  if (!fault) return [];
  return [
    ...(light === 'UNKNOWN' ? [] : [`  Fault: ${printable(fault.cause)}`]),
    ...(last ? [`  ${last}`] : []),
    `  ${mendText(paint('strong', printable(fault.mend)))}`,
  ];
}

function reasonLines(reason: Reason, verdict: Verdict, paint: Paint): string[] {
  const name = paint('faint', `[${printable(reason.alert)}]`);
  const line = `  ${paint(reason.light === 'RED' ? 'RED' : 'YELLOW', '•')} ${printable(reason.text)} ${name}`;
  const advice = adviceFor(verdict, reason);
  return advice ? [line, `    Fix: ${printable(advice)}`] : [line];
}

/** A command is for copying, so it is cut only at a length that no real one has. */
export const commandLines = ({ command }: Culprit['fix'], indent: string, paint: Paint): string[] =>
  command ? [`${indent}${paint('strong', `$ ${printable(command, 5000)}`)}`] : [];

/** In the words for an agent, since agents run the check too. */
function culpritLines({ text, fix }: Culprit, index: number, paint: Paint): string[] {
  return [`  ${index + 1}. ${printable(text)}`, `     ${printable(fix.text)}`, ...commandLines(fix, '     ', paint)];
}

function fixLines(culprits: Culprit[], paint: Paint): string[] {
  if (culprits.length === 0) return [];
  const shown = culprits.slice(0, SHOWN_CULPRITS).flatMap((culprit, index) => culpritLines(culprit, index, paint));
  const hidden = culprits.length - SHOWN_CULPRITS;
  return ['', 'To fix it:', ...shown, ...(hidden > 0 ? [`  and ${hidden} more: see mac-pressure --json`] : []), ''];
}

function silenceLines({ snoozed, kept }: Silences, now: number): string[] {
  return [
    ...snoozed.map(
      ({ alert, until, light }) =>
        `Snoozed: ${alert}, for ${formatDuration(until - now)} more${light === 'RED' ? ', even when RED' : ''}`,
    ),
    ...kept.map(({ name, pid }) => `Kept: ${name} (PID ${pid})`),
  ];
}

function blindLines(blind: string[]): string[] {
  const rest = blind.filter((what) => what !== OUTER_MACHINE);
  return [
    ...(rest.length > 0 ? [`Not measured, or still warming up: ${firstFew(rest, SHOWN_BLIND)}`] : []),
    ...(blind.includes(OUTER_MACHINE) ? [OUTER_MACHINE_UNSEEN] : []),
  ];
}

function originLines({ light, engine, source, at }: Verdict): string[] {
  if (light === 'UNKNOWN') return [];
  const played = source === 'trace' ? ', from a trace and not this machine' : '';
  return [`Judged at ${formatClock(at)} by ${engine === 'builtin' ? 'the ' : ''}${ENGINE_TITLES[engine]}${played}.`];
}

/** The verdict for a person, without a final newline. */
export function formatVerdict(verdict: Verdict, { colour = false, now = Date.now() } = {}): string {
  const paint = painter(colour);
  const { reasons, culprits, notices = [], silenced = { snoozed: [], kept: [] } } = verdict;
  const footnotes = [...silenceLines(silenced, now), ...blindLines(verdict.blind), ...originLines(verdict)];
  return [
    headline(verdict, paint),
    ...faultLines(verdict, paint),
    ...reasons.flatMap((reason) => reasonLines(reason, verdict, paint)),
    ...fixLines(culprits, paint),
    ...notices.map((notice) => `${paint('YELLOW', 'Notice:')} ${printable(notice, 1000)}`),
    ...leftoversLine(verdict),
    ...footnotes.map((line) => paint('faint', printable(line))),
  ].join('\n');
}
