import { expect, test } from 'vitest';
import { stagesAround } from '../../../src/admission/job/pipeline.ts';
import { DarwinProcessTable } from '../../../src/process/darwin/table.ts';

const pipe = (fd, own, peer) => `f${fd}\ntPIPE\nd${own}\nn->${peer}\n`;
// (1 & 2) | 3 | 4, and 5 in a terminal.
const LSOF = [
  `p1\n${pipe(1, '0xa1', '0xa0')}`,
  `p2\n${pipe(1, '0xa1', '0xa0')}`,
  `p3\n${pipe(0, '0xa0', '0xa1')}${pipe(1, '0xb1', '0xb0')}`,
  `p4\n${pipe(0, '0xb0', '0xb1')}`,
  'p5\nf0\ntCHR\nn/dev/ttys001\nf1\ntCHR\nn/dev/ttys001\n',
].join('');

test('a stage goes with those before and after it, and not with one beside it', () => {
  const ends = new DarwinProcessTable({ runSync: () => LSOF }).listPipeEnds();
  expect([1, 4, 5].map((pid) => stagesAround(pid, ends))).toEqual([[3, 4], [3, 1, 2], []]);
});
