import { chmodSync, existsSync, lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeAtomically } from '../../src/store/files.ts';
import { installedPath } from '../../src/store/installation.ts';
import { readVerdict } from '../../src/store/light/read-verdict.ts';
import { memoryAt, verdictWhen, writeTrace } from '../support/monitor.ts';
import { sandbox } from '../support/sandbox.ts';

function setUp() {
  const box = sandbox();
  const threshold = (...args) => box.run(['threshold', ...args]);
  const barOf = async (name) => JSON.parse((await threshold(name, '--json')).stdout).bars[0];
  return { box, threshold, barOf, bars: join(box.home.rules, 'bars.conf') };
}

test('a bar is listed, moved and put back, and replay and doctor follow it', async () => {
  const { box, threshold, barOf, bars } = setUp();
  const trace = writeTrace(
    box,
    [0, 2, 4].map((seconds) => [seconds, { memory: memoryAt(88) }]),
  );
  expect((await threshold()).stdout).toMatch(/^ram\.yellow +85 +% used +\w/m);
  expect(existsSync(box.home.root)).toBe(false);

  expect((await threshold('RAM.Yellow', '90,5', '%')).stdout).toContain('is 90.5% used, and was 85');
  expect(readFileSync(bars, 'utf8')).toBe('ram.yellow = 90.5\n');
  expect((await threshold('ram')).stdout).toMatch(/^ram\.yellow +90\.5 +% used +\[default 85\]/m);
  const replayed = await box.run(['replay', trace]);
  expect([/YELLOW/.test(replayed.stdout), replayed.stderr]).toEqual([
    false,
    expect.stringContaining('ram.yellow = 90.5'),
  ]);
  expect((await box.run(['doctor'])).stdout).toMatch(/rules .*ram\.yellow = 90\.5; mac-pressure threshold/);

  await threshold('ram.yellow', '--undo');
  expect(await barOf('ram.yellow')).toMatchObject({ value: 85, default: 85, cautions: [] });
  expect((await box.run(['replay', trace])).stdout).toMatch(/YELLOW/);
});

test('it returns once the monitor judges by the new bar', async () => {
  const { box, threshold } = setUp();
  box.writeConfig('notify: { enabled: false }');
  const snapshots = Array.from({ length: 200 }, (_, n) => [2 * n, { memory: memoryAt(87) }]);
  box.start(['start', '--engine', 'builtin', '--trace', writeTrace(box, snapshots)]);
  await verdictWhen(box.home, 'YELLOW');
  for (const [value, light] of [
    ['88', 'GREEN'],
    ['default', 'YELLOW'],
  ]) {
    await threshold('ram.yellow', value);
    expect(readVerdict(box.home.verdict).light).toBe(light);
  }
  const runs = await Promise.all(['ram.red=98', 'ptys.red=97', 'cpu.yellow=90'].map((move) => threshold(move)));
  expect(runs.map(({ stdout }) => stdout).join()).not.toContain('has not taken it up');
});

test.for([
  [['ram.yelow', '90'], 'did you mean ram.yellow?'],
  [['ram', '90'], 'name one bar: ram.'],
  [['--undo'], 'name one bar'],
  [['ram.yellow', 'high'], "'high' is not a number"],
  [['ram.yellow', ''], "'' is not a number"],
  [['ram.yellow=150'], 'out of range; ram.yellow goes from'],
  [['ram.yellow', '-5'], 'out of range'],
  [['ram.yellow', '97'], 'cannot be 97 while ram.red is 95'],
  [['ram.yellow', '90', '--undo'], '--undo takes no value'],
])('%j is refused', async ([args, message]) => {
  const { threshold, bars } = setUp();
  expect(await threshold(...args)).toMatchObject({ exitCode: 64, stderr: expect.stringContaining(message) });
  expect(existsSync(bars)).toBe(false);
});

test('a bar that does not decide alone names the other when it is moved', async () => {
  expect((await setUp().threshold('disk_space.yellow', '50')).stdout).toContain('if also below large_share');
});

test('a red bar may pass its yellow, and that is said', async () => {
  expect((await setUp().threshold('ram.red', '80')).stdout).toContain('so RED comes with no YELLOW first');
});

test('a file that the user wrote keeps all but the value, and stays a link', async () => {
  const { box, threshold, bars } = setUp();
  const real = join(box.userHome, 'dotfiles/bars');
  const holds = (text) => expect(readFileSync(real, 'utf8')).toBe(`\uFEFF${text}`);
  writeAtomically(real, '\uFEFFRAM.red:  97 %  # née 95\r\n# ram.yellow = 70');
  writeAtomically(join(box.home.rules, 'README'), '');
  symlinkSync(real, bars);
  await threshold('ram.red', '98');
  await threshold('ram.yellow', '90');
  holds('RAM.red:  98  # née 95\r\n# ram.yellow = 70\r\nram.yellow = 90\r\n');
  await threshold('ram.red', '--undo');
  await threshold('ram.yellow', '--undo');
  holds('# née 95\r\n# ram.yellow = 70\r\n');
  expect(lstatSync(bars).isSymbolicLink()).toBe(true);
  chmodSync(real, 0o400);
  expect(await threshold('ram.red', '98')).toMatchObject({
    exitCode: 77,
    stderr: expect.stringContaining('read-only'),
  });
});

test('two commands at once lose neither bar, and one that stands in another file is moved there', async () => {
  const { box, threshold, bars } = setUp();
  const mine = join(box.home.rules, 'mine.conf');
  writeAtomically(mine, 'brake.floor = 6\n');
  const runs = await Promise.all(['ram.red=98', 'ram.yellow=90', 'brake.floor=0'].map((move) => threshold(move)));
  expect(runs.map(({ stderr }) => stderr)).toEqual(['', '', '']);
  expect(readFileSync(bars, 'utf8').split('\n').sort()).toEqual(['', 'ram.red = 98', 'ram.yellow = 90']);
  expect(readFileSync(mine, 'utf8')).toBe('brake.floor = 0\n');
});

test('a rule file that was copied from the first release leaves a bar without effect, and that is said', async () => {
  const { box, threshold, barOf, bars } = setUp();
  await threshold('ram.red', '97');
  const copy = readFileSync(installedPath('test/fixtures/release-0.1/home/mac-pressure/health.d/memory.conf'));
  writeAtomically(join(box.home.rules, 'memory.conf'), copy);
  const said = expect.stringMatching(/no effect: \S+health\.d\/memory\.conf replaces/);
  expect(await threshold('ram.yellow', '90')).toMatchObject({ exitCode: 77, stderr: said });
  expect(readFileSync(bars, 'utf8')).toBe('ram.red = 97\n');
  expect((await threshold()).stdout).toMatch(/^ram\.yellow .*\[no effect\]/m);
  expect([(await barOf('ram.red')).cautions, (await box.run(['doctor'])).stdout]).toEqual([[said], said]);
});
