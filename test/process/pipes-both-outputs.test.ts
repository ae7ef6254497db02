import { expect, test } from 'vitest';
import { stagesCutOff, stagesFrom } from '../../src/process/pipes.ts';

const pipe = (name, writers, reader) => [
  ...writers.map((pid) => ({ pid, pipe: name, isInput: false })),
  { pid: reader, pipe: name, isInput: true },
];

test('a process feeds the readers of both its outputs, and cuts off only those that nobody else feeds', () => {
  const ends = [...pipe('out', [1, 9], 2), ...pipe('errors', [1], 3), ...pipe('on', [3], 4)];
  expect(stagesFrom(1, 'downstream', ends)).toEqual([2, 3, 4]);
  expect(stagesCutOff([1], 'downstream', ends)).toEqual([3, 4]);
});
