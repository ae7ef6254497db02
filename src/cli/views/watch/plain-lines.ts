import { oncePer } from '../../../core/cadence.ts';
import { formatClock, plural, SECOND_MS } from '../../../core/units.ts';
import { formatVerdict } from '../verdict.ts';
import { formatNow } from './figures.ts';
import { queueSummary } from './list-panels.ts';
import type { Scene } from './state.ts';

const READINGS_EVERY_MS = 10 * SECOND_MS;

function readingsLine({ now, verdict, signals, sessions, queue }: Scene): string {
  const measured = signals.filter(({ state }) => state !== 'unmeasured');
  const parts = [
    ...measured.map((signal) => `${signal.name} ${formatNow(signal)}`),
    ...(sessions ? [plural(sessions.length, 'session')] : []),
    `queue ${queueSummary(queue)}`,
  ];
  return `${formatClock(now)} ${verdict.light} ${parts.join('; ')}`;
}

/** For a pipe or a log: the verdict whenever it changes, and a line of readings now and then. */
export function plainLines(): (scene: Scene) => string[] {
  const areReadingsDue = oncePer(READINGS_EVERY_MS);
  let last: string | undefined;
  return (scene) => {
    const { light, change, off } = scene.verdict;
    const state = `${light} ${change} ${off}`;
    const isChange = state !== last;
    last = state;
    const readings = areReadingsDue(scene.now) || isChange ? [readingsLine(scene)] : [];
    return isChange ? [...readings, formatVerdict(scene.verdict, { now: scene.now })] : readings;
  };
}
