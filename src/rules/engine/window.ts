import type { Lookup } from '../parser/rule.ts';

/** A value that held for the seconds after `from`, up to and including `to`. */
interface Span {
  from: number;
  to: number;
  value: number;
}

/** Sums are kept in whole thousandths, as Netdata gets its values, so that a running total never drifts. */
export const VALUE_SCALE = 1000;

/** One lookup on one dimension, at a constant cost per sample. */
export class Window {
  /** Newer than the window's end, which `at` puts in the past. */
  private readonly waiting: Span[] = [];
  /** For `min` and `max`, only the spans that can still be the answer, the best first. */
  private readonly inside: Span[] = [];
  private scaledSum = 0;
  private seconds = 0;

  constructor(private readonly lookup: Lookup) {}

  /** Moves the window to end at `to`, less its offset. A NaN adds nothing. */
  add(from: number, to: number, value: number): void {
    const end = to - this.lookup.offsetSeconds;
    if (!Number.isNaN(value)) {
      if (end === to) this.enter(from, to, value);
      else this.waiting.push({ from, to, value });
    }
    for (let span = this.waiting[0]; span && span.from < end; span = this.waiting[0]) {
      this.enter(span.from, Math.min(span.to, end), span.value);
      if (span.to > end) span.from = end;
      else this.waiting.shift();
    }
    this.leave(end - this.lookup.windowSeconds);
  }

  /** NaN when nothing in the window was measured. */
  result(): number {
    const first = this.inside[0];
    if (!first) return Number.NaN;
    if (this.lookup.method === 'sum') return this.scaledSum / VALUE_SCALE;
    return this.lookup.method === 'average' ? this.scaledSum / this.seconds / VALUE_SCALE : first.value;
  }

  private enter(from: number, to: number, value: number): void {
    this.count(value, to - from);
    const last = this.inside.at(-1);
    // Most of what a calm machine measures stands still.
    if (last?.value === value && last.to === from) {
      last.to = to;
      return;
    }
    while (this.outranks(value, this.inside.at(-1))) this.inside.pop();
    this.inside.push({ from, to, value });
  }

  /** Netdata's `min` and `max` go by size, whatever the sign. */
  private outranks(value: number, older: Span | undefined): boolean {
    if (!older) return false;
    const excess = Math.abs(value) - Math.abs(older.value);
    return (this.lookup.method === 'max' && excess >= 0) || (this.lookup.method === 'min' && excess <= 0);
  }

  private leave(start: number): void {
    for (let span = this.inside[0]; span && span.from < start; span = this.inside[0]) {
      this.count(span.value, span.from - Math.min(span.to, start));
      if (span.to > start) span.from = start;
      else this.inside.shift();
    }
  }

  private count(value: number, seconds: number): void {
    this.scaledSum += Math.round(value * VALUE_SCALE) * seconds;
    this.seconds += seconds;
  }
}
