// Lays the panels of `watch` out on the screen.

import { ALERT_PREFIX, ENGINE_TITLES } from '../../../core/alert.ts';
import { printable } from '../../../core/safe-text.ts';
import { formatClock } from '../../../core/units.ts';
import { adviceFor } from '../../../core/verdict.ts';
import { OUTER_MACHINE } from '../../../store/light/outer-verdict.ts';
import { clipped, padded, widthOf, wrapped } from '../fit-text.ts';
import { leftoversLine } from '../leftovers-line.ts';
import { faultLines, headline } from '../verdict.ts';
import { culpritPanel, queuePanel, sessionPanel } from './list-panels.ts';
import type { Page, Panel } from './panel.ts';
import { signalPanel } from './signal-panel.ts';
import type { WatchState } from './state.ts';

const NAMES = ['light', 'culprits', 'signals', 'sessions', 'queue'] as const;
type Name = (typeof NAMES)[number];
const ALL = Number.POSITIVE_INFINITY;

/** The screen's rows are handed out in this order: each step lets a panel grow to that many rows, while any are free. */
const ROW_PRIORITIES: [Name, number][] = [
  ['light', 1],
  ['culprits', 3],
  ['light', 2],
  ['signals', 3],
  ['sessions', 2],
  ['queue', 2],
  ['light', 4],
  ['culprits', 5],
  ['signals', 6],
  ['sessions', 4],
  ['signals', 10],
  ['culprits', 7],
  ['sessions', 7],
  ['queue', 4],
  ['light', ALL],
  ['culprits', 12],
  ['sessions', 12],
  ['signals', ALL],
  ['queue', 10],
  ['sessions', ALL],
  ['culprits', ALL],
  ['queue', ALL],
];

function lightPanel({ verdict }: WatchState, { width, paint }: Page): Panel {
  const { reasons, notices = [], fault } = verdict;
  const title = headline(verdict, paint);
  const advice = reasons.map((reason) => adviceFor(verdict, reason)).find(Boolean);
  const lines = [
    title,
    ...(fault && widthOf(title) > width ? wrapped('  ', printable(fault.cause), width) : []),
    ...faultLines(verdict, paint),
    ...reasons.map(({ light, text }) => `  ${paint(light, '•')} ${printable(text)}`),
    ...(advice ? wrapped('  Fix: ', printable(advice), width) : []),
    ...notices.flatMap((notice) => wrapped('  Notice: ', printable(notice), width)),
    ...leftoversLine(verdict).map((line) => `  ${line}`),
  ];
  return (rows) => lines.slice(0, rows);
}

function footer({ now, verdict: { engine, source, light, blind } }: WatchState, { width, paint }: Page): string {
  const unmeasured = printable(
    blind.filter((what) => !what.startsWith(ALERT_PREFIX) && what !== OUTER_MACHINE).join(', '),
  );
  const notes = [
    'q quits',
    source === 'trace' && 'playing a trace',
    light !== 'UNKNOWN' && ENGINE_TITLES[engine],
    blind.includes(OUTER_MACHINE) && 'host not visible',
    unmeasured && `not measured: ${unmeasured}`,
  ];
  const room = Math.max(1, width - 9);
  return paint('faint', `${padded(clipped(notes.filter(Boolean).join(' · '), room), room)} ${formatClock(now)}`);
}

function drawPanels(panels: Partial<Record<Name, Panel>>, height: number): string[] {
  const drawn = new Map<Name, string[]>();
  let free = height;
  for (const [name, most] of ROW_PRIORITIES) {
    const held = drawn.get(name)?.length ?? 0;
    const lines = free > 0 && panels[name]?.(Math.min(most, held + free));
    if (!lines) continue;
    drawn.set(name, lines);
    free -= lines.length - held;
  }
  const blocks = NAMES.map((name) => drawn.get(name) ?? []).filter((lines) => lines.length > 0);
  const gap = free >= blocks.length - 1 ? [''] : [];
  return blocks.flatMap((lines, index) => (index > 0 ? [...gap, ...lines] : lines));
}

/** Exactly `height` lines, none wider than the page. */
export function drawFrame(state: WatchState, height: number, page: Page): string[] {
  const { now, verdict, signals, sessions, queue } = state;
  const foot = height > 6 ? [footer(state, page)] : [];
  const panels = {
    light: lightPanel(state, page),
    culprits: verdict.culprits.length > 0 ? culpritPanel(verdict.culprits, page) : undefined,
    signals: signals.length > 0 ? signalPanel(signals, page) : undefined,
    sessions: sessions && sessionPanel(sessions, now, page),
    queue: queuePanel(queue, now, page),
  };
  const body = drawPanels(panels, height - foot.length);
  const blank = Array.from({ length: height - foot.length - body.length }, () => '');
  return [...body, ...blank, ...foot].map((line) => clipped(line, page.width));
}
