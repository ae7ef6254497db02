import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeAtomically } from '../../src/store/files.ts';
import { BIN, sandbox } from '../support/sandbox.ts';
import { openTerminal } from '../support/terminal.ts';

test('in a pipe it tells the whole incident in plain lines, and writes nothing', async () => {
  const box = sandbox();
  const { stdout, stderr, exitCode } = await box.run(['demo']);
  expect([exitCode, stderr]).toEqual([0, '']);
  expect(stdout.match(/(?<=● )\w+/g).slice(0, 4)).toEqual(['GREEN', 'YELLOW', 'RED', 'GREEN']);
  const prose = stdout.replaceAll('\n  │', '');
  expect(prose).toMatch(/The machine is YELLOW.*4 vitest workers left by a Codex session in shop/);
  expect(prose).toMatch(/You get a notification mac-pressure: RED/);
  expect(prose).toMatch(/The machine is RED.*Stop starting work/);
  expect(new Set(stdout.match(/--kill \w+/g)).size).toBe(1);
  expect(stdout).not.toContain('\x1b');
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  expect(readdirSync(box.userHome)).toEqual([]);
});

test('then protect pauses a leaking test and ends it before memory runs out, and its agent reads why', async () => {
  const { stdout } = await sandbox().run(['demo']);
  const story = stdout.slice(stdout.indexOf('5. ')).replaceAll('\n  │', '');
  expect(story).toMatch(/Paused 4 jest workers.*You get a notification.*Ended 4 jest workers/s);
  expect(story).toMatch(/reads.*Protect ended a command of this session.*Your code did not fail/);
  const usedGiB = story.match(/[\d.]+(?= of 16 GiB)/g).map(Number);
  expect(Math.max(...usedGiB)).toBeGreaterThan(15);
  expect(Math.max(...usedGiB)).toBeLessThan(15.8);
  expect(usedGiB.at(-1)).toBeLessThan(6);
});

test("it leaves the real verdict alone, and does not depend on the user's files", async () => {
  const box = sandbox();
  const verdict = box.publish({ light: 'YELLOW' });
  box.writeConfig('not: [valid');
  writeAtomically(join(box.home.rules, 'memory.conf'), 'broken');
  expect((await box.run(['demo'])).exitCode).toBe(0);
  expect(JSON.parse(readFileSync(box.home.verdict, 'utf8'))).toEqual(verdict);
});

test('on a terminal the gauge moves on one line, and --fast goes straight to the end', async (context) => {
  const terminal = openTerminal(context, sandbox().env, { rows: 80 });
  terminal.type(`'${BIN}' demo`);
  const screen = await terminal.shows(/Nothing: GREEN is silent/);
  expect(screen.slice(0, screen.indexOf('Nothing: GREEN')).match(/● GREEN/g)).toHaveLength(1);
  terminal.press('C-c');
  await terminal.shows(/ready>\s*$/);
  terminal.type(`'${BIN}' demo --fast; echo "exit $?"`);
  expect(await terminal.shows(/exit 0/)).toContain('mac-pressure install');
});
