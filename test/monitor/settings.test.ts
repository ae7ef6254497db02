import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Settings } from '../../src/monitor/settings.ts';
import { ruleSetInForce } from '../../src/rules/parser/load.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { sandbox } from '../support/sandbox.ts';

const rule = (name, warn = '$this > 1') =>
  `alarm: ${name}\non: mac_pressure.ram\ncalc: $used\nevery: 1s\nwarn: ${warn}\n`;
const ownNames = (rules) => rules.map(({ name }) => name).filter((name) => name.startsWith('my_'));

async function openSettings(home) {
  const settings = new Settings(home);
  settings.reloadRules();
  await settings.reloadConfig();
  return settings;
}

test('follows rules in a folder that is created later, through a link, and until they are removed', async () => {
  const { home, userHome } = sandbox();
  const settings = await openSettings(home);
  expect(settings.reloadRules()).toBe(false);
  mkdirSync(home.rules, { recursive: true });
  expect(settings.reloadRules()).toBe(false);

  const linked = join(userHome, 'mine.conf');
  writeFileSync(linked, rule('my_first'));
  symlinkSync(linked, join(home.rules, 'mine.conf'));
  expect([settings.reloadRules(), ownNames(settings.rules)]).toEqual([true, ['my_first']]);
  writeFileSync(linked, rule('my_second'));
  expect([settings.reloadRules(), ownNames(settings.rules)]).toEqual([true, ['my_second']]);
  rmSync(home.rules, { recursive: true });
  expect([settings.reloadRules(), ownNames(settings.rules)]).toEqual([true, []]);
});

test('keeps the last good rules and config while they are broken, across a restart too', async () => {
  const { home, writeConfig } = sandbox();
  const path = join(home.rules, 'mine.conf');
  writeAtomically(path, rule('my_good'));
  writeConfig('guard: { maxAgents: 7 }\n');
  const running = await openSettings(home);
  writeAtomically(path, rule('my_broken', '$this >'));
  writeConfig('guard:\n  maxAgents: many\n');
  expect([running.reloadRules(), await running.reloadConfig()]).toEqual([false, false]);

  for (const settings of [running, await openSettings(home)]) {
    expect([ownNames(settings.rules), settings.config.guard.maxAgents]).toEqual([['my_good'], 7]);
    expect(settings.notices()).toEqual([
      expect.stringMatching(/health\.d\/mine\.conf:5.*Keeping the last good rules\.$/s),
      expect.stringMatching(/mac-pressure\/config\.yaml\D+2.*Keeping the last good config for that part\.$/s),
    ]);
  }
  expect(ownNames(ruleSetInForce(home).rules)).toEqual(['my_good']);

  writeAtomically(path, rule('my_mended'));
  rmSync(home.config);
  expect([running.reloadRules(), await running.reloadConfig()]).toEqual([true, true]);
  expect(running.notices()).toEqual([]);
});

test('the shipped rules hold when the user has never had good ones', async () => {
  const { home } = sandbox();
  writeAtomically(join(home.rules, 'memory.conf'), 'nonsense\n');
  const settings = await openSettings(home);
  expect(settings.rules.map(({ name }) => name)).toContain('mac_pressure_ram');
  expect(settings.notices()[0]).toContain('memory.conf:1');
});
