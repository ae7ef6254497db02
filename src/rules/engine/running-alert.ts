import type { Alert, AlertStatus } from '../../core/alert.ts';
import { shortHash } from '../../core/hash.ts';
import { STATUS_VALUES } from '../parser/expression.ts';
import { formatRule } from '../parser/format.ts';
import { alertKey, alertOf, type BoundRule, reachSeconds } from '../parser/rule.ts';
import { Cell } from './cell.ts';
import { compile, type Evaluate } from './compile.ts';
import { Window } from './window.ts';

/** The sum is NaN only while no window has a value. */
function addMeasured(sum: number, { window }: { window: Window }): number {
  const result = window.result();
  if (Number.isNaN(result)) return sum;
  return Number.isNaN(sum) ? result : sum + result;
}

/**
 * One rule on one chart, with its value and status. Times are in seconds. Most of what a calm machine measures stands
 * still, so it is evaluated again only after a change to a value that it read.
 */
export class RunningAlert {
  /** Differs once the rule has been edited. */
  readonly key: string;
  /** Its value. */
  readonly cell: Cell;
  isStale = true;
  private isToBeJudged = false;
  private lookedUp = Number.NaN;
  private currentStatus: AlertStatus = 'UNINITIALIZED';
  private readonly statusCell = new Cell(STATUS_VALUES.UNINITIALIZED);
  private dueAt = 0;
  private readonly everySeconds: number;
  private readonly reachSeconds: number;
  private reported?: Alert;
  private recordedSince?: number;
  private readonly windows: { window: Window; input: Cell }[];
  private readonly calc?: Evaluate;
  private readonly warn?: Evaluate;
  private readonly crit?: Evaluate;

  /** `previous` is the alert of this name and chart before the rules were reloaded. */
  constructor(
    readonly bound: BoundRule,
    cellOf: (name: string) => Cell,
    previous?: RunningAlert,
  ) {
    this.key = `${alertKey(bound)} ${shortHash(formatRule(bound.rule))}`;
    this.everySeconds = bound.rule.everySeconds;
    this.reachSeconds = reachSeconds(bound.rule);
    const { lookup, calc, warn, crit } = bound.rule;
    const own = (name: string): Cell => (name === 'status' ? this.statusCell : cellOf(name));
    const read = (name: string): Evaluate => {
      const cell = own(name);
      return () => cell.readFor(this);
    };
    this.cell = own('this');
    const recorded = JSON.stringify(previous?.bound.rule.lookup) === JSON.stringify(lookup) ? previous : undefined;
    this.recordedSince = recorded?.recordedSince;
    this.windows =
      lookup?.dimensions.map((name, index) => ({
        window: recorded?.windows[index]?.window ?? new Window(lookup),
        input: own(name),
      })) ?? [];
    this.calc = calc && compile(calc, read);
    this.warn = warn && compile(warn, read);
    this.crit = crit && compile(crit, read);
    if (previous?.key === this.key) {
      this.status = previous.status;
      this.cell.value = previous.cell.value;
    }
  }

  get status(): AlertStatus {
    return this.currentStatus;
  }

  set status(status: AlertStatus) {
    this.currentStatus = status;
    this.statusCell.value = STATUS_VALUES[status];
    this.reported = undefined;
  }

  record(from: number, to: number): void {
    this.recordedSince ??= from;
    this.windows.forEach(({ window, input }) => void window.add(from, to, input.value));
  }

  /** Returns whether it was due. A lookup waits until its oldest sample is a window old. */
  calculateIfDue(now: number): boolean {
    if (now < this.dueAt || now - (this.recordedSince ?? now) < this.reachSeconds) return false;
    this.dueAt = now + this.everySeconds;
    const lookedUp = this.windows.reduce(addMeasured, Number.NaN);
    if (!this.isStale && Object.is(lookedUp, this.lookedUp)) return true;
    this.isStale = false;
    this.isToBeJudged = true;
    this.lookedUp = lookedUp;
    if (this.bound.rule.lookup) this.cell.value = lookedUp;
    if (this.calc) this.cell.value = this.calc();
    return true;
  }

  /** Call it when all that are due have been calculated. */
  judge(): void {
    if (!this.isToBeJudged && !this.isStale) return;
    const warn = this.warn?.();
    const crit = this.crit?.();
    if (crit && Number.isFinite(crit)) this.status = 'CRITICAL';
    else if (warn && Number.isFinite(warn)) this.status = 'WARNING';
    else this.status = warn === 0 || crit === 0 ? 'CLEAR' : 'UNDEFINED';
    this.isToBeJudged = false;
  }

  /** The same object until it is judged again. */
  report(): Alert {
    this.reported ??= alertOf(this.bound, this.status, this.cell.value);
    return this.reported;
  }

  raisesAfresh(): boolean {
    const { status } = this;
    this.status = 'CLEAR';
    const raises = Boolean(this.warn?.());
    this.status = status;
    return raises;
  }
}
