import type { Sample } from '../../core/chart.ts';
import { Cell } from './cell.ts';

/** A cell for each dimension that a rule reads. */
export class ChartCells {
  private readonly byChart = new Map<string, Map<string, Cell>>();

  constructor(public latest: Sample['charts']) {}

  cellOf(chart: string, dimension: string): Cell {
    const cells = this.byChart.get(chart) ?? new Map<string, Cell>();
    const cell = cells.get(dimension) ?? new Cell();
    this.byChart.set(chart, cells.set(dimension, cell));
    cell.value = this.latest[chart]?.[dimension];
    return cell;
  }

  /** A chart that is the same object as before has the same values. */
  update(charts: Sample['charts']): void {
    this.byChart.forEach((cells, chart) => {
      const values = charts[chart];
      if (values === this.latest[chart]) return;
      cells.forEach((cell, dimension) => {
        cell.value = values?.[dimension];
      });
    });
    this.latest = charts;
  }
}
