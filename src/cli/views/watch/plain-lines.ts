// What `watch` prints to a pipe or a file.
import { oncePer } from '../../../core/cadence.ts';
import { formatClock, plural, SECOND_MS } from '../../../core/units.ts';
import { formatVerdict } from '../verdict.ts';
import { formatNow } from './figures.ts';
import { queueSummary } from './list-panels.ts';
import type { WatchState } from './state.ts';

const READINGS_EVERY_MS = 10 * SECOND_MS;

function readingsLine({ now, verdict, signals, sessions, queue }: WatchState): string {
  const measured = signals.filter(({ state }) => state !== 'unmeasured');
  const parts = [
    ...measured.map((signal) => `${signal.name} ${formatNow(signal)}`),
    ...(sessions ? [plural(sessions.length, 'session')] : []),
    `queue ${queueSummary(queue)}`,
  ];
  return `${formatClock(now)} ${verdict.light} ${parts.join('; ')}`;
}

/** For a pipe or a log: the verdict whenever it changes, and a line of readings now and then. */
export function plainLines(): (state: WatchState) => string[] {
  const areReadingsDue = oncePer(READINGS_EVERY_MS);
  let last: string | undefined;
  return (state) => {
    const { light, change, off, leftovers } = state.verdict;
    const current = `${light} ${change} ${off} ${leftovers?.map(({ id }) => id).sort() ?? ''}`;
    const isChange = current !== last;
    last = current;
    const readings = areReadingsDue(state.now) || isChange ? [readingsLine(state)] : [];
    return isChange ? [...readings, formatVerdict(state.verdict, { now: state.now })] : readings;
  };
}
