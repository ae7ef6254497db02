import type { EngineReport } from '../../core/alert.ts';
import { READING_LIFE_MS } from '../../core/cadence.ts';
import type { Sample } from '../../core/chart.ts';
import type { Os } from '../../core/snapshot.ts';
import { SECOND_MS } from '../../core/units.ts';
import { STATUS_VALUES, statusConstant, variablesOf } from '../parser/expression.ts';
import { alertKey, type BoundRule, bindRules, dimensionNamed, type Rule } from '../parser/rule.ts';
import type { Evaluate } from './compile.ts';
import { RunningAlert } from './running-alert.ts';

/** A longer silence is a sleep or a stall, and counts as not measured. */
export const MAX_SAMPLE_GAP_SECONDS = READING_LIFE_MS / SECOND_MS;

/** Evaluates the rules as Netdata would. Time comes from the samples alone. */
export class BuiltinEngine {
  private bound: BoundRule[] = [];
  protected alerts = new Map<BoundRule, RunningAlert>();
  /** Each after those that its `calc` reads. Netdata gets there by evaluating again a second later. */
  private inOrder: RunningAlert[] = [];
  private reported?: EngineReport;
  private charts: Sample['charts'] = {};
  private now = Number.NEGATIVE_INFINITY;
  /** How far the clock has been set back in all. Our own never goes back, so no clear time is stretched. */
  protected setBackSeconds = 0;

  constructor(
    rules: Rule[],
    private readonly os: Os,
  ) {
    this.setRules(rules);
  }

  /** A rule that has not changed keeps its status, and a lookup that has not changed keeps its window. */
  setRules(rules: Rule[]): void {
    const previous = new Map([...this.alerts.values()].map((alert) => [alertKey(alert.bound), alert]));
    this.bound = bindRules(rules, this.os);
    this.alerts = new Map(
      this.bound.map((bound) => [
        bound,
        new RunningAlert(bound, (name, reader) => this.variable(name, reader), previous.get(alertKey(bound))),
      ]),
    );
    this.inOrder = [];
    const visited = new Set<BoundRule>();
    const visit = (bound: BoundRule | undefined): void => {
      if (!bound || visited.has(bound)) return;
      visited.add(bound);
      for (const name of variablesOf(bound.rule.calc)) visit(this.sourceOf(name, bound));
      this.inOrder.push(this.running(bound));
    };
    this.bound.forEach(visit);
    this.evaluate();
  }

  feed(sample: Sample): void {
    const before = this.now;
    const clock = Math.floor(sample.at / SECOND_MS);
    if (clock + this.setBackSeconds < before) this.setBackSeconds = before + 1 - clock;
    const now = clock + this.setBackSeconds;
    const from = now - before > MAX_SAMPLE_GAP_SECONDS ? now - 1 : before;
    this.now = now;
    this.charts = sample.charts;

    if (from < now) for (const alert of this.inOrder) alert.record(from, now);
    this.evaluate();
  }

  report(): EngineReport {
    this.reported ??= { engine: 'builtin', alerts: [...this.alerts.values()].map((alert) => alert.report()) };
    return this.reported;
  }

  private evaluate(): void {
    this.reported = undefined;
    const due = this.inOrder.filter((alert) => alert.isDue(this.now));
    for (const alert of due) alert.calculate(this.now);
    for (const alert of due) alert.judge();
  }

  private running(bound: BoundRule): RunningAlert {
    return this.alerts.get(bound) as RunningAlert;
  }

  /** The alert of that name on the reader's own chart, or else wherever it is. */
  private sourceOf(name: string, reader: BoundRule): BoundRule | undefined {
    const named = this.bound.filter(({ rule }) => rule.name === name);
    return named.find(({ chart }) => chart === reader.chart) ?? named[0];
  }

  private variable(name: string, reader: RunningAlert): Evaluate {
    if (name === 'this') return () => reader.value;
    if (name === 'now') return () => this.now;
    if (name === 'status') return () => STATUS_VALUES[reader.status];
    const constant = statusConstant(name);
    if (constant !== undefined) return () => constant;
    const source = this.sourceOf(name, reader.bound);
    if (source) return () => this.running(source).value;
    const { chart, dimension } = dimensionNamed(name, reader.bound.chart.id);
    return () => {
      const value = this.charts[chart]?.[dimension];
      return Number.isFinite(value) ? (value as number) : Number.NaN;
    };
  }
}
