// One tick with 5,000 real processes, against one with 500. They take about a gigabyte.
import { GiB } from '../../../src/core/units.ts';
import { readMachineRoom } from '../../../src/probe/machine-room.ts';
import { fillTable, startSessions } from '../lab/crowd.ts';
import type { Lab } from '../lab/lab.ts';
import { atMost, ofMs, type Row } from '../lab/row.ts';

/** The loop and its sentinel are the last two. */
async function tickWith(lab: Lab, size: number) {
  await fillTable(lab, size - 2);
  return lab.runWorker('ticks', lab.box(`with-${size}`).env);
}

export async function benchScale(lab: Lab): Promise<Row[]> {
  if (readMachineRoom().availableBytes < 4 * GiB) throw new Error('it needs 4 GiB available');
  startSessions(lab, 5);
  const [few, many] = [await tickWith(lab, 500), await tickWith(lab, 5000)];
  const measure = `a tick with ${many.processes} processes, over one with ${few.processes}`;
  return [atMost(measure, many.ms / few.ms, 12, 'x', `${ofMs(many.ms, few.ms)} of CPU`)];
}
