// The live meter of a batch. Pure.

import type { JobStatus, RunningJob } from '../../admission/batch/batch.ts';
import { type BatchPolicy, stopPercent, usedPercent } from '../../admission/batch/ramp.ts';
import { countsText, type MeterView } from '../../admission/batch/run-batch.ts';
import type { Room } from '../../admission/conditions.ts';
import { sumOf } from '../../core/lists.ts';
import { formatBytes, formatDuration, plural } from '../../core/units.ts';
import { clipped, padded } from './fit-text.ts';
import type { Size } from './terminal.ts';

const BAR_CELLS = 30;

const oursBytes = ({ batch }: MeterView): number => sumOf(batch.running, ({ handle }) => handle.lease.heldBytes);

/** `=` is other programs' memory, `#` the batch's, and `|` the stop line. */
function bar(view: MeterView, room: Room): string {
  const cells = (percent: number): number => Math.round((percent * BAR_CELLS) / 100);
  const used = Math.min(BAR_CELLS, cells(usedPercent(room)));
  const ours = Math.min(used, cells((100 * oursBytes(view)) / room.ramBytes));
  const filled = `${'='.repeat(used - ours)}${'#'.repeat(ours)}`.padEnd(BAR_CELLS);
  const stop = cells(stopPercent(room, view.policy));
  return `[${filled.slice(0, stop)}|${filled.slice(stop)}]`;
}

function memoryText(view: MeterView, room: Room): string {
  const used = `${usedPercent(room).toFixed(0)}% used`;
  return `${used}, ours ${formatBytes(oursBytes(view))}, hold at ${stopPercent(room, view.policy).toFixed(0)}%`;
}

function loadText({ load1, cores }: Room, { maxLoadPerCore, stopLoadPerCore }: BatchPolicy): string {
  const limit = Math.min(maxLoadPerCore, stopLoadPerCore) * cores;
  return `${load1?.toFixed(1) ?? 'unknown'} on ${plural(cores, 'core')}, hold above ${limit}`;
}

function jobLine({ job, state }: JobStatus, run: RunningJob | undefined, now: number): string {
  const name = `  ${padded(job.name, 24)}`;
  if (!run) return `${name} ${state}`;
  const { lease } = run.handle;
  const columns = [formatBytes(lease.heldBytes).padStart(9), formatDuration(now - run.since).padStart(7)];
  return `${name} ${(run.ending ? 'stopping' : lease.state).padEnd(8)} ${columns.join(' ')}`;
}

const SHOWN_FIRST: JobStatus['state'][] = ['running', 'failed', 'half-done', 'pending', 'done'];

/** At most `rows` lines, each cut to fit `columns`. */
export function meterLines(view: MeterView, { rows, columns }: Size): string[] {
  const { batch, room, policy, now } = view;
  const head = [
    room ? `RAM  ${bar(view, room)} ${memoryText(view, room)}` : 'RAM  not measured',
    ...(room ? [`load ${loadText(room, policy)}`] : []),
    `jobs ${countsText(batch)}`,
    ...(batch.hold ? [`holding: ${batch.hold.text}`] : []),
  ];
  const shown = SHOWN_FIRST.flatMap((state) => batch.entries.filter((entry) => entry.state === state))
    .slice(0, Math.max(0, rows - head.length))
    .sort((a, b) => a.index - b.index);
  const runOf = (entry: JobStatus): RunningJob | undefined => batch.running.find((run) => run.entry === entry);
  return [...head, ...shown.map((entry) => jobLine(entry, runOf(entry), now))]
    .slice(0, rows)
    .map((line) => clipped(line, columns - 1, ''));
}

/** The same in one line, for a pipe. */
export function meterSummary(view: MeterView): string {
  const { room, policy, batch } = view;
  const machine = room ? `RAM ${memoryText(view, room)}; load ${loadText(room, policy)}` : 'RAM not measured';
  return `${machine}; ${countsText(batch)}`;
}
