import { expect } from 'vitest';
import { startGroupWitness } from '../../../src/admission/run/group-witness.ts';
import { listProcessTable } from '../../../src/probe/process-table.ts';
import { slowTest } from '../../support/slow.ts';
import { until } from '../../support/until.ts';

const shells = () => listProcessTable().filter(({ ppid, name }) => ppid === process.pid && /sh$/.test(name));

slowTest('tells each signal that reached it too from those that did not', async () => {
  const witness = startGroupWitness();
  for (const name of ['SIGINT', 'SIGQUIT', 'SIGHUP']) {
    expect(await witness.sawSignal()).toBe(false);
    process.kill(shells()[0].pid, name);
    expect(await Promise.all([witness.sawSignal(), witness.sawSignal()])).toEqual([true, true]);
    expect(shells()).toHaveLength(1);
  }
  witness.dismiss();
  await until('it to leave', () => shells().length === 0);
  await witness.sawSignal();
  expect(shells()).toEqual([]);
});
