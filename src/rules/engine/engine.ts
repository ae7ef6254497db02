import type { EngineReport } from '../../core/alert.ts';
import { READING_LIFE_MS } from '../../core/cadence.ts';
import type { Sample } from '../../core/chart.ts';
import type { Os } from '../../core/kinds.ts';
import { SECOND_MS } from '../../core/units.ts';
import { statusConstant, variablesOf } from '../parser/expression.ts';
import { alertKey, type BoundRule, bindRules, dimensionNamed, type Rule } from '../parser/rule.ts';
import { reportWithRecovery } from '../recovery.ts';
import { Cell } from './cell.ts';
import { ChartCells } from './chart-cells.ts';
import { RunningAlert } from './running-alert.ts';

/** A longer silence is a sleep or a stall, and counts as not measured. */
export const MAX_SAMPLE_GAP_SECONDS = READING_LIFE_MS / SECOND_MS;

/** Evaluates the rules as Netdata would. Time comes from the samples alone. */
export class BuiltinEngine {
  private bound: BoundRule[] = [];
  protected alerts = new Map<BoundRule, RunningAlert>();
  /** Each after those that its `calc` reads. Netdata gets there by evaluating again a second later. */
  private inOrder: RunningAlert[] = [];
  private withLookup: RunningAlert[] = [];
  private reported?: EngineReport;
  private values = new Map<BoundRule, Cell>();
  private charts = new ChartCells({});
  private now = Number.NEGATIVE_INFINITY;
  private nowCell = new Cell();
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
    // New cells, so that none holds on to a rule that is gone.
    this.values = new Map(this.bound.map((bound) => [bound, new Cell()]));
    this.charts = new ChartCells(this.charts.latest);
    this.nowCell = new Cell(this.now);
    this.alerts = new Map(
      this.bound.map((bound) => [
        bound,
        new RunningAlert(bound, (name) => this.cellOf(name, bound), previous.get(alertKey(bound))),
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
    this.withLookup = this.inOrder.filter(({ bound }) => bound.rule.lookup);
    this.evaluate();
  }

  feed(sample: Sample): void {
    const before = this.now;
    const clock = Math.floor(sample.at / SECOND_MS);
    if (clock + this.setBackSeconds < before) this.setBackSeconds = before + 1 - clock;
    const now = clock + this.setBackSeconds;
    const from = now - before > MAX_SAMPLE_GAP_SECONDS ? now - 1 : before;
    this.now = now;
    this.nowCell.value = now;
    this.charts.update(sample.charts);

    if (from < now) this.withLookup.forEach((alert) => void alert.record(from, now));
    this.evaluate();
  }

  report(): EngineReport {
    this.reported ??= { engine: 'builtin', alerts: reportWithRecovery([...this.alerts.values()]) };
    return this.reported;
  }

  private evaluate(): void {
    this.reported = undefined;
    const due = this.inOrder.filter((alert) => alert.calculateIfDue(this.now));
    due.forEach((alert) => void alert.judge());
  }

  private running(bound: BoundRule): RunningAlert {
    return this.alerts.get(bound) as RunningAlert;
  }

  /** The alert of that name on the reader's own chart, or else wherever it is. */
  private sourceOf(name: string, reader: BoundRule): BoundRule | undefined {
    const named = this.bound.filter(({ rule }) => rule.name === name);
    return named.find(({ chart }) => chart === reader.chart) ?? named[0];
  }

  private cellOf(name: string, reader: BoundRule): Cell {
    if (name === 'now') return this.nowCell;
    const constant = statusConstant(name);
    if (constant !== undefined) return new Cell(constant);
    const source = name === 'this' ? reader : this.sourceOf(name, reader);
    if (source) return this.values.get(source) as Cell;
    const { chart, dimension } = dimensionNamed(name, reader.chart.id);
    return this.charts.cellOf(chart, dimension);
  }
}
