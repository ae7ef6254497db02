import { READING_LIFE_MS } from '../../core/cadence.ts';
import { sumOf } from '../../core/lists.ts';
import { formatDuration, plural } from '../../core/units.ts';
import { LIGHTS, type Light, newsIn, type Verdict } from '../../core/verdict.ts';
import { isUnbroken } from '../../signals/readings.ts';

const INDENT = ' '.repeat(19);

/** Tells a replay as its changes, and sums it up. */
export class ReplayStory {
  private readonly counts = new Map<Light, number>();
  private firstAt?: number;
  private lastAt = 0;
  private lastState = '';
  private gaps = 0;
  private alwaysBlind?: string[];

  /** The lines for this verdict: none while nothing has changed. */
  tell(verdict: Verdict): string {
    const { at, light, reasons, culprits, fault, blind } = verdict;
    const [culprit] = culprits;
    if (this.firstAt !== undefined && !isUnbroken(this.lastAt, at)) this.gaps += 1;
    this.alwaysBlind = (this.alwaysBlind ?? blind).filter((what) => blind.includes(what));
    this.firstAt ??= at;
    this.lastAt = at;
    this.counts.set(light, (this.counts.get(light) ?? 0) + 1);
    const state = [light, ...newsIn({ ...verdict, culprits: culprits.slice(0, 1) })].join();
    if (state === this.lastState) return '';
    this.lastState = state;
    const lines = [fault?.cause ?? [], reasons.map(({ text, alert }) => `${text} [${alert}]`)].flat();
    if (culprit) {
      const { action, command, text } = culprit.fix;
      lines.push(`culprit: ${culprit.text}`, `fix (${action}): ${command ?? text}`);
    }
    return `${`${offset(at - this.firstAt).padStart(9)}  ${light.padEnd(8)}${lines.join(`\n${INDENT}`)}`.trimEnd()}\n`;
  }

  /** What the trace could not show, since GREEN says nothing about that. */
  blindSpots(): string[] {
    const gaps = `${plural(this.gaps, 'gap')} of over ${formatDuration(READING_LIFE_MS)}`;
    return [
      ...(this.alwaysBlind?.length ? [`Not in the trace, or not for long enough: ${this.alwaysBlind.join(', ')}`] : []),
      ...(this.gaps > 0 ? [`${gaps}, across which no rate is judged`] : []),
    ];
  }

  summary(): string {
    const total = sumOf(this.counts.values(), (count) => count);
    const shares = LIGHTS.flatMap((light) => {
      const count = this.counts.get(light);
      return count ? `${light} ${Number(((100 * count) / total).toFixed(1))}%` : [];
    });
    const span = formatDuration(this.lastAt - (this.firstAt ?? 0));
    return `\n${plural(total, 'snapshot')} over ${span}: ${shares.join(', ')}\n`;
  }
}

/** Such as `+1:02:03`. */
function offset(ms: number): string {
  const seconds = Math.round(Math.abs(ms) / 1000);
  const two = (count: number): string => String(Math.floor(count) % 60).padStart(2, '0');
  return `${ms < 0 ? '-' : '+'}${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}
