// The panels of `watch` that are lists: culprits, sessions and the queue.

import type { QueueEntry } from '../../../admission/queue.ts';
import { clientTitle } from '../../../clients/index.ts';
import { sessionLabel } from '../../../clients/session-names.ts';
import { commandStandsAlone, stepForPerson } from '../../../core/fix.ts';
import { sumOf } from '../../../core/lists.ts';
import { printable } from '../../../core/safe-text.ts';
import { idleMsOf } from '../../../core/session.ts';
import { formatBytes, formatDuration, MINUTE_MS, MiB } from '../../../core/units.ts';
import type { Culprit } from '../../../core/verdict.ts';
import type { StatusSession } from '../../../store/light/status.ts';
import { clipped, padded, wrapped } from '../fit-text.ts';
import { commandLines } from '../verdict.ts';
import { listPanel, type Page, type Panel } from './panel.ts';

/** Here growth is a remark, and not a column as in `sessions`, so it takes more to be shown. */
const WORTH_SHOWING_BYTES_PER_HOUR = 10 * MiB;
const WORTH_SHOWING_IDLE_MS = 2 * MINUTE_MS;

export function culpritPanel(culprits: Culprit[], page: Page): Panel {
  const { width, paint } = page;
  const what = ({ text }: Culprit, index: number): string[] => wrapped(` ${index + 1}. `, printable(text), width);
  const step = ({ fix }: Culprit): string[] => wrapped('    ', printable(stepForPerson(fix)), width);
  const command = ({ fix }: Culprit): string[] => commandLines(fix, '    ', paint);
  const shortFix = (culprit: Culprit): string =>
    (commandStandsAlone(culprit.fix) && command(culprit)[0]) || `    ${printable(stepForPerson(culprit.fix))}`;
  const forms = [
    (culprit: Culprit, index: number) => [...what(culprit, index), ...step(culprit), ...command(culprit)],
    (culprit: Culprit, index: number) => [...what(culprit, index), shortFix(culprit)],
    (culprit: Culprit, index: number) => [` ${index + 1}. ${printable(culprit.text)}`, shortFix(culprit)],
  ];
  return listPanel({ title: 'Culprits', note: 'best fix first', items: culprits, forms }, page);
}

function sessionLine(session: StatusSession, now: number, { width }: Page): string {
  const { client, bytes, cores, growthBytesPerHour: growth = 0 } = session;
  const idleMs = idleMsOf(session, now) ?? 0;
  const name = `${clientTitle(client)} ${sessionLabel(session)}`;
  const nameWidth = Math.max(12, Math.min(32, width - 12));
  const notes = [
    formatBytes(bytes).padStart(8),
    `${Math.round(cores * 100)}% CPU`.padStart(8),
    Math.abs(growth) >= WORTH_SHOWING_BYTES_PER_HOUR && `${growth > 0 ? '+' : '-'}${formatBytes(Math.abs(growth))}/h`,
    idleMs >= WORTH_SHOWING_IDLE_MS && `idle ${formatDuration(idleMs)}`,
  ];
  return `  ${padded(clipped(name, nameWidth), nameWidth)} ${notes.filter(Boolean).join('  ')}`;
}

const branchTexts = ({ branches }: StatusSession): string[] =>
  branches.map(
    ({ label, count, bytes }) => `${count > 1 ? `${count} × ` : ''}${printable(label)} ${formatBytes(bytes)}`,
  );

export function sessionPanel(sessions: StatusSession[], now: number, page: Page): Panel {
  const withTree = (session: StatusSession, tree: string[]): string[] => [
    sessionLine(session, now, page),
    ...tree.map((text, index) => page.paint('faint', `   ${index === tree.length - 1 ? '└' : '├'} ${text}`)),
  ];
  const forms = [
    (session: StatusSession) => withTree(session, branchTexts(session)),
    (session: StatusSession) => withTree(session, [branchTexts(session).join(', ')].filter(Boolean)),
    (session: StatusSession) => withTree(session, []),
  ];
  const total = formatBytes(sumOf(sessions, ({ bytes, isInner }) => (isInner ? 0 : bytes)));
  const note = sessions.length > 0 ? `${sessions.length} open, ${total}` : 'none open';
  return listPanel({ title: 'Sessions', note, items: sessions, forms }, page);
}

function queueLine({ state, label, since, expectedBytes, heldBytes, waitingFor }: QueueEntry, now: number): string {
  const age = formatDuration(now - since);
  const memory = heldBytes > 0 ? `holds ${formatBytes(heldBytes)}` : `needs ${formatBytes(expectedBytes)}`;
  return `  ${state.padEnd(8)} ${age.padStart(6)}  ${label}, ${memory}${waitingFor ? `: ${waitingFor}` : ''}`;
}

export function queueSummary(queue: QueueEntry[]): string {
  const waiting = queue.filter(({ state }) => state === 'waiting').length;
  return queue.length > 0 ? `${queue.length - waiting} admitted, ${waiting} waiting` : 'empty';
}

export function queuePanel(queue: QueueEntry[], now: number, page: Page): Panel {
  const items = queue.toSorted((a, b) => Number(b.state === 'waiting') - Number(a.state === 'waiting'));
  const forms = [(entry: QueueEntry) => [queueLine(entry, now)]];
  return listPanel({ title: 'Queue', note: queueSummary(queue), items, forms }, page);
}
