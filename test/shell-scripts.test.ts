// The shell scripts start before Node, so they spell out a few things that src/ defines. These must agree.
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { NO_ROOM_YET } from '../src/admission/run/launcher.ts';
import { define } from '../src/cli/commands/run.ts';
import { EXIT } from '../src/core/errors.ts';
import { DEFAULT_HOME_NAME, homeAt } from '../src/store/home.ts';
import { installedPath } from '../src/store/installation.ts';

const read = (path) => readFileSync(installedPath(path), 'utf8');
const [bin, hook, relink] = ['bin/mac-pressure', 'hooks/mac-pressure-hook', 'launcher/mac-pressure-relink'].map(read);

test("the launcher skips each of `run`'s options, and knows its exit codes", () => {
  const command = new Command();
  define(command);
  const flags = command.options.filter(({ hidden }) => !hidden).map(({ long }) => long);
  expect(bin).toContain(` ${flags.join(' | ')})`);
  expect(bin).toContain(` ${flags.map((flag) => `${flag}=*`).join(' | ')})`);
  expect(bin).toContain(`"$_mp_status" = ${NO_ROOM_YET} ]`);
  expect(bin).toContain(`in ${EXIT.usage} | ${EXIT.notAdmitted}) exit`);
});

test('the hook entry looks only at paths of the home', () => {
  expect(hook).toContain(`/${DEFAULT_HOME_NAME}}`);
  const spelled = [...hook.matchAll(/\$home(\/[\w.-]+)+(?=["/ ])/g)].map(([path]) => path);
  expect(spelled.length).toBeGreaterThan(5);
  expect(Object.values(homeAt('$home'))).toEqual(expect.arrayContaining(spelled));
});

test('each asks for the Node that the package does', () => {
  const [major, minor] = JSON.parse(read('package.json')).engines.node.match(/\d+/g).map(Number);
  for (const script of [bin, relink]) expect(script).toContain(`Node ${major}.${minor} or later`);
  expect(relink).toContain(`< ${major * 1000 + minor} `);
});
