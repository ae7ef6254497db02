import type { Alert, AlertStatus } from '../../core/alert.ts';
import { shortHash } from '../../core/hash.ts';
import { formatRule } from '../parser/format.ts';
import { alertKey, alertOf, type BoundRule, reachSeconds } from '../parser/rule.ts';
import { compile, type Evaluate } from './compile.ts';
import { Window } from './window.ts';

/** The sum is NaN only while no window has a value. */
function addMeasured(sum: number, { window }: { window: Window }): number {
  const result = window.result();
  if (Number.isNaN(result)) return sum;
  return Number.isNaN(sum) ? result : sum + result;
}

/** One rule on one chart, with its value and status. Times are in seconds. */
export class RunningAlert {
  /** Differs once the rule has been edited. */
  readonly key: string;
  status: AlertStatus = 'UNINITIALIZED';
  value = Number.NaN;
  private isOverBar?: boolean;
  private dueAt = 0;
  private readonly reachSeconds: number;
  private reported?: Alert;
  private recordedSince?: number;
  private readonly windows: { window: Window; read: Evaluate }[];
  private readonly calc?: Evaluate;
  private readonly warn?: Evaluate;
  private readonly crit?: Evaluate;

  /** `previous` is the alert of this name and chart before the rules were reloaded. */
  constructor(
    readonly bound: BoundRule,
    variable: (name: string, reader: RunningAlert) => Evaluate,
    previous?: RunningAlert,
  ) {
    this.key = `${alertKey(bound)} ${shortHash(formatRule(bound.rule))}`;
    this.reachSeconds = reachSeconds(bound.rule);
    const { lookup, calc, warn, crit } = bound.rule;
    const own = (name: string): Evaluate => variable(name, this);
    const recorded = JSON.stringify(previous?.bound.rule.lookup) === JSON.stringify(lookup) ? previous : undefined;
    this.recordedSince = recorded?.recordedSince;
    this.windows =
      lookup?.dimensions.map((name, index) => ({
        window: recorded?.windows[index]?.window ?? new Window(lookup),
        read: own(name),
      })) ?? [];
    this.calc = calc && compile(calc, own);
    this.warn = warn && compile(warn, own);
    this.crit = crit && compile(crit, own);
    if (previous?.key === this.key) {
      this.status = previous.status;
      this.value = previous.value;
    }
  }

  record(from: number, to: number): void {
    this.recordedSince ??= from;
    for (const { window, read } of this.windows) window.add(from, to, read());
  }

  /** A lookup waits until its oldest sample is a window old. */
  isDue(now: number): boolean {
    return now >= this.dueAt && now - (this.recordedSince ?? now) >= this.reachSeconds;
  }

  calculate(now: number): void {
    this.dueAt = now + this.bound.rule.everySeconds;
    if (this.bound.rule.lookup) this.value = this.windows.reduce(addMeasured, Number.NaN);
    if (this.calc) this.value = this.calc();
    if (!Number.isFinite(this.value)) this.value = Number.NaN;
  }

  /** The same object for as long as its status and value stay. */
  report(): Alert {
    const { reported, status, value, isOverBar } = this;
    const isSame = reported?.status === status && reported.isOverBar === isOverBar;
    if (isSame && Object.is(reported.value ?? Number.NaN, value)) return reported;
    this.reported = alertOf(this.bound, status, value);
    if (isOverBar) this.reported.isOverBar = true;
    return this.reported;
  }

  judge(): void {
    const warn = this.warn?.();
    const crit = this.crit?.();
    if (crit && Number.isFinite(crit)) this.status = 'CRITICAL';
    else if (warn && Number.isFinite(warn)) this.status = 'WARNING';
    else this.status = warn === 0 || crit === 0 ? 'CLEAR' : 'UNDEFINED';
    this.isOverBar = (this.status === 'WARNING' && !this.bound.rule.lookup && this.raisesAfresh()) || undefined;
  }

  /** A copied rule whose bar was lowered by hand can be over that bar while its feeder says that all is calm. */
  private raisesAfresh(): boolean {
    const { status } = this;
    this.status = 'CLEAR';
    const raises = Boolean(this.warn?.());
    this.status = status;
    return raises;
  }
}
