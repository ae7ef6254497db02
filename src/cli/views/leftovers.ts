import { killCommand } from '../../core/fix.ts';
import { nameVersion } from '../../core/group-version.ts';
import { firstFew } from '../../core/lists.ts';
import { printable } from '../../core/safe-text.ts';
import { formatBytes, formatDuration } from '../../core/units.ts';
import type { Leftover } from '../../core/verdict.ts';
import { standingOf } from '../../signals/who-may-end-what.ts';
import { tableLines } from './table.ts';

const UNKNOWN = '?';
const SHOWN = 3;
const HEADER = ['ID', 'PROJECT', 'AGE', 'MEMORY', 'CPU', 'PORTS', 'DISPOSABLE', 'WHAT'];

function disposableText(leftover: Leftover): string {
  if (leftover.kept) return 'no, kept';
  if (leftover.disposable) return 'yes';
  return standingOf(leftover) === 'protected' ? 'no, protected' : 'no';
}

function rowOf(leftover: Leftover, now: number): string[] {
  const { projects, startedAt, memoryBytes, cores, ports, name } = leftover;
  return [
    nameVersion(leftover),
    firstFew(projects, SHOWN) || UNKNOWN,
    formatDuration(now - startedAt),
    formatBytes(memoryBytes),
    `${Math.round(cores * 100)}%`,
    ports ? firstFew(ports, 2 * SHOWN) || '-' : UNKNOWN,
    disposableText(leftover),
    name,
  ].map((cell) => printable(cell));
}

function stepLines(leftovers: Leftover[]): string[] {
  const disposable = leftovers.filter((leftover) => leftover.disposable).map(({ id }) => printable(id));
  return [
    disposable.length > 0 && `End what is disposable: ${killCommand(disposable.join(' '))}`,
    leftovers.some((leftover) => standingOf(leftover) === 'wanted') &&
      "What is not disposable may still be wanted. With the person's word: mac-pressure --kill ID --confirmed",
    leftovers.some(({ kept }) => kept) && 'What is kept is never ended. Undo: mac-pressure keep PID --undo',
  ].filter((line) => line !== false);
}

export async function leftoversText(leftovers: Leftover[], now: number, unlisted = 0): Promise<string> {
  if (leftovers.length === 0) return 'Ended sessions have left nothing running.';
  return [
    ...(await tableLines([HEADER, ...leftovers.map((leftover) => rowOf(leftover, now))], [2, 3, 4])),
    ...(unlisted > 0 ? [`and ${unlisted} smaller ones, which are listed once these have gone`] : []),
    '',
    ...stepLines(leftovers),
  ].join('\n');
}
