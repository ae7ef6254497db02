import { setImmediate as breathe } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { Publisher } from '../../src/monitor/publisher.ts';
import { lit } from '../support/lit-verdicts.ts';
import { BIN, sandbox, verdictWith } from '../support/sandbox.ts';

test.each([
  ['GREEN', {}, 0],
  ['YELLOW', lit('YELLOW'), 1],
  ['RED', lit('RED'), 2],
  ['UNKNOWN', { expiresAt: 1 }, 3],
])('%s has its exit code in every form of the check', async (light, fields, exitCode) => {
  const { run, publish } = sandbox();
  publish({ expiresAt: Date.now() + 600_000, ...fields });
  const results = await Promise.all([[], ['--json'], ['--quiet'], ['--json', '--quiet']].map((args) => run(args)));
  const [plain, json, quiet, both] = results.map(({ stdout }) => stdout);
  expect(results.map((result) => result.exitCode)).toEqual(Array(4).fill(exitCode));
  expect(plain).toMatch(new RegExp(`^● ${light} `));
  expect([JSON.parse(json).light, quiet, both]).toEqual([light, '', '']);
});

test('a verdict larger than a pipe arrives whole, and a reader that leaves changes no exit code', async () => {
  const { run, publish, env } = sandbox();
  const processes = Array.from({ length: 20_000 }, (_, pid) => ({ pid, startedAt: 1, name: 'node' }));
  publish(lit('RED', { culprit: { processes } }));
  expect(JSON.parse((await run(['--json'])).stdout).culprits[0].processes).toHaveLength(20_000);
  expect((await execa('sh', ['-c', '{ "$0" --json; echo $? >&2; } | true', BIN], { env })).stderr).toBe('2');
});

test.each([
  [['snoze', 'ram'], 'did you mean snooze?'],
  [['kill', '42'], 'did you mean --kill?'],
  [['xyzzy'], 'there is no command "xyzzy"'],
  [['--jsno'], '--json'],
  [['--kill'], 'argument missing'],
  [['--dry-run'], 'go with --kill'],
  [['--dry-run', 'uninstall'], '--dry-run comes before "uninstall"'],
  [['--fleet', '--quiet'], 'cannot be used with'],
  [['start', '--engine', 'fast'], 'auto, netdata, builtin'],
  [['snooze', 'mac_pressure_rma'], 'did you mean ram?'],
  [['snooze', 'ram_calm_since'], 'there is no alert named'],
  [['snooze', 'ram', '--for', '2'], 'Use a duration'],
  [['snooze', 'ram', '--for', '400d'], 'at most 365d'],
  [['keep', 'node'], 'Use a whole number'],
])('%j is a usage error', async (args, hint) => {
  expect(await sandbox().run(args)).toMatchObject({ exitCode: 64, stderr: expect.stringContaining(hint) });
});

test('help lists the commands, and shows the options of the one that is named', async () => {
  const { run } = sandbox();
  expect((await run(['help'])).stdout).toMatch(/--kill <target.*\n {2}snooze +silence an alert/s);
  for (const name of ['start', 'snooze']) {
    const { stdout } = await run([name, '--help']);
    expect(stdout).toContain(`Usage: mac-pressure ${name} [options]`);
    expect(await run(['help', name])).toMatchObject({ exitCode: 0, stdout });
  }
  expect((await run(['help', 'xyzzy'])).exitCode).toBe(64);
});

test.each([[['off']], [['on']], [['snooze', 'ram']]])('%j names a home that is a file', async (args) => {
  const result = await sandbox({ MAC_PRESSURE_HOME: BIN }).run(args);
  expect(result).toMatchObject({ exitCode: 65, stderr: expect.stringContaining(`${BIN} is not a folder`) });
});

test('100 readers during constant writes each see a whole verdict', async () => {
  const { home, run } = sandbox();
  const publisher = new Publisher(home, () => {});
  onTestFinished(() => publisher.close());
  // Starting the readers can hold this loop up for longer than a verdict usually lives.
  const expiresAt = Date.now() + 3_600_000;
  const write = (light) => publisher.publish(verdictWith({ ...lit(light), expiresAt }));
  write('RED');
  let results = null;
  Promise.all(Array.from({ length: 100 }, () => run(['--json']))).then((all) => {
    results = all;
  });
  for (let turn = 0; !results; turn++) {
    write(turn % 2 ? 'RED' : 'YELLOW');
    await breathe();
  }
  const unlit = results.filter(({ exitCode }) => exitCode !== 1 && exitCode !== 2);
  expect(unlit.map(({ stdout, stderr }) => stdout + stderr)).toEqual([]);
});
