import { READING_LIFE_MS, type Snapshot } from '../core/snapshot.ts';

type Row = Record<string, unknown>;

const COUNTERS = ['busySeconds', 'cpuSeconds', 'swapInBytes', 'swapOutBytes', 'stallSeconds', 'ioStallSeconds'];

/** `steps` is how many times the span between the two readings has passed since. */
function runOn(last: unknown, before: unknown, steps: number): unknown {
  if (!last || !before) return last;
  if (Array.isArray(last)) {
    const earlier = new Map((before as Row[]).map((row) => [row.pid ?? row.name, row]));
    return last.map((row) => runOn(row, earlier.get(row.pid ?? row.name), steps));
  }
  const [held, then] = [{ ...(last as Row) }, before as Row];
  for (const name of COUNTERS) {
    const gain = (held[name] as number) - (then[name] as number);
    if (gain > 0) held[name] = (held[name] as number) + gain * steps;
  }
  if (held.containers) held.containers = runOn(held.containers, then.containers, steps);
  return held;
}

/** A section after the end of a trace: levels stay, and counters keep their last pace, so a busy machine stays busy. */
export function heldSection(name: keyof Snapshot, last: Snapshot, before: Snapshot | undefined, now: number): unknown {
  const spanMs = last.at - (before?.at ?? last.at);
  const hasPace = typeof last[name] === 'object' && spanMs > 0 && spanMs <= READING_LIFE_MS;
  return hasPace ? runOn(last[name], before?.[name], (now - last.at) / spanMs) : last[name];
}
