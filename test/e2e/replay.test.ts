import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { sandbox, tempFolder } from '../support/sandbox.ts';
import { snapshotAt } from '../support/snapshots.ts';

const machine = { processes: [{ pid: 10, owner: 5, gib: 6, name: 'chrome', kind: 'test' }] };
const lines = [0, 10, 20].map((seconds) => JSON.stringify(snapshotAt(seconds, machine)));
const trace = `${lines.join('\n')}\n`;

test('tells the changes of a trace, and publishes nothing', async () => {
  const box = sandbox();
  const { stdout, exitCode } = await box.run(['replay', '-'], { input: trace });
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(
    /^ \+0:00:00 {2}YELLOW {2}RAM is nearly full \(88% used\) \[mac_pressure_ram\]\n +culprit: chrome process 10 left/,
  );
  expect(stdout).toMatch(/fix \(kill\): mac-pressure --kill c\w+\n\n3 snapshots over 20 s: YELLOW 100%$/);
  expect(existsSync(box.home.root)).toBe(false);
});

test('gives a verdict for each snapshot, using nothing later, however the file was saved', async () => {
  const box = sandbox();
  const whole = await box.run(['replay', '-', '--json'], { input: `\uFEFF${lines.join('\r\n\r\n')}` });
  const part = await box.run(['replay', '-', '--json'], { input: lines[0] });
  expect(whole.stdout.split('\n').map((line) => JSON.parse(line).source)).toEqual(['trace', 'trace', 'trace']);
  expect(whole.stdout.split('\n')[0]).toBe(part.stdout);
});

test('says what a GREEN trace could not show', async () => {
  const calm = { memory: { usedBytes: 2 ** 33, availableBytes: 2 ** 33 }, disk: undefined };
  const input = [0, 60, 120].map((seconds) => JSON.stringify(snapshotAt(seconds, calm))).join('\n');
  const { stdout, stderr } = await sandbox().run(['replay', '-'], { input });
  expect(stdout).toContain('GREEN 100%');
  expect(stderr).toMatch(/^Not in the trace, or not for long enough: disk, .*\n2 gaps of over 30 s/);
});

test('shows what another threshold would have done', async () => {
  const rules = tempFolder();
  const rule =
    'alarm: mac_pressure_mine\non: mac_pressure.ram\ncomponent: memory\ncalc: $used\nevery: 1s\ncrit: $this > 50\ninfo: mine\n';
  writeFileSync(join(rules, 'memory.conf'), rule);
  const { stdout } = await sandbox().run(['replay', '-', '--rules', rules], { input: trace });
  expect(stdout).toContain('RED 100%');
  expect(stdout).not.toContain('mac_pressure_ram]');
});

test.each([
  ['a torn line', `${trace}${lines[0].slice(0, 50)}`, 'line 4: it is not JSON'],
  [
    'a wrong field',
    `${lines[0]}\n${lines[1].replace('"pid":10', '"pid":"x"')}`,
    'line 2: processes.0.pid: expected a number',
  ],
  ['a later format', lines[0].replace('"v":1', '"v":2'), 'line 1: v: expected 1'],
  [
    'a negative size',
    lines[0].replace('"usedBytes":', '"usedBytes":-'),
    'line 1: memory.usedBytes: it is out of range',
  ],
  ['a list', `[\n${lines.join(',\n')}\n]`, 'line 1: it is a JSON list'],
  ['a compressed file', gzipSync(trace), 'line 1: it is compressed'],
  ['times in seconds', trace.replace('000,', ','), 'line 1: at: 1767225600 is a time in seconds'],
  ['no snapshot', '\n', 'it holds no snapshot'],
  ['a line past the limit', `${lines[0]}\n${'x'.repeat(17 * 2 ** 20)}`, 'line 2: it is over 16 MiB'],
])('names the file, the place and the cause of %s', async (_, text, message) => {
  const path = join(tempFolder(), 'day.jsonl');
  writeFileSync(path, text);
  const { stderr, exitCode } = await sandbox().run(['replay', path]);
  expect([exitCode, stderr]).toEqual([65, expect.stringContaining(message)]);
  expect(stderr).toContain(path);
});

test('a missing trace or rule folder is bad input', async () => {
  const box = sandbox();
  expect(await box.run(['replay', '/no/such'])).toMatchObject({
    exitCode: 65,
    stderr: expect.stringContaining('/no/such: cannot read'),
  });
  expect(await box.run(['replay', '-', '--rules', '/dev/null/x'], { input: trace })).toMatchObject({ exitCode: 65 });
});
