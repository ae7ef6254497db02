import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logOomKills } from '../../src/protect/oom-kills.ts';
import { sandbox } from '../support/sandbox.ts';

const record = (name: string, microseconds = process.hrtime.bigint() / 1000n + 1n, level = 3) =>
  `${level},900,${microseconds},-;Out of memory: Killed process 41 (${name}) total-vm:9kB, anon-rss:8kB\n`;

/** What is told when the count goes from 3 to `count`. */
function toldAfter(count: number, log?: () => string) {
  const { userHome } = sandbox();
  const [vmstat, kernelLog] = [join(userHome, 'vmstat'), join(userHome, 'kmsg')];
  const told: string[] = [];
  writeFileSync(vmstat, 'pswpin 0\noom_kill 3\n');
  const step = logOomKills({ tell: ({ type, text }) => told.push(`${type}: ${text}`) }, vmstat, kernelLog);
  writeFileSync(vmstat, `pswpin 0\noom_kill ${count}\n`);
  if (log) writeFileSync(kernelLog, log());
  for (let n = 0; n < 2; n++) step.onTick({ snapshot: { processes: [] } });
  return told;
}

const UNNAMED = 'oom-kill: The kernel killed a process for lack of memory.';

test('tells of each new kill once, and of none from before', () => {
  expect(toldAfter(3)).toEqual([]);
  expect(toldAfter(5)).toEqual([UNNAMED, UNNAMED]);
});

test("names the victim from the kernel's log, without the arguments in its title", () => {
  const told = toldAfter(4, () => record('earlier', 1n) + record('npm --key=abc'));
  expect(told).toEqual(['oom-kill: The kernel killed "npm" for lack of memory.']);
});

test('names nobody when the log and the count disagree, or a program wrote the line', () => {
  expect(toldAfter(5, () => record('cc1'))).toEqual([UNNAMED, UNNAMED]);
  expect(toldAfter(4, () => record('cc1', undefined, 11))).toEqual([UNNAMED]);
});
