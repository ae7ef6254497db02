import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { HomeWatcher } from '../../src/monitor/home-watcher.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { homeAt } from '../../src/store/home.ts';
import { tempFolder } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

let edits = 0;
const write = (path) => {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `edit ${++edits}`);
};
const saveByRename = (path) => writeAtomically(path, `edit ${++edits}`);
const remove = (path) => rmSync(path, { recursive: true });
const link = (target, path) => {
  symlinkSync(target, `${path}.new`);
  renameSync(`${path}.new`, path);
};

/** `notices` makes each change in turn, and fails unless it is reported. */
async function watched(name = 'home', make = (root) => mkdirSync(root)) {
  const userHome = tempFolder();
  const home = homeAt(join(userHome, name));
  make(home.root);
  const watcher = new HomeWatcher(home, () => {});
  onTestFinished(() => watcher.close());
  const notices = async (...changes) => {
    for (const change of changes) {
      change();
      expect(await until(`${change}`, () => watcher.takeChange())).toBe(true);
    }
  };
  await until('the watch to begin', () => watcher.takeChange());
  return { home, dotfiles: join(userHome, 'dotfiles'), watcher, notices };
}

test.for(['config', 'off', 'silences'])('follows %s, however it is saved', async (name) => {
  const { home, notices } = await watched();
  const path = home[name];
  await notices(
    () => write(path),
    () => write(path),
    () => saveByRename(path),
    () => saveByRename(path),
    () => chmodSync(path, 0o400),
    () => remove(path),
  );
});

test('follows a config that is a link, when its target is saved, removed, restored or swapped', async () => {
  const { home, dotfiles, notices } = await watched();
  const [first, second] = [join(dotfiles, 'first'), join(dotfiles, 'second')];
  for (const path of [first, second]) write(path);
  await notices(
    () => link(first, home.config),
    () => saveByRename(first),
    () => saveByRename(first),
    () => remove(first),
    () => write(first),
    () => link(second, home.config),
    () => write(second),
  );
});

test('follows rules in a folder that is made, replaced, or a link', async () => {
  const { home, dotfiles, notices } = await watched();
  const [own, linked] = [join(home.rules, 'a.conf'), join(dotfiles, 'b.conf')];
  write(linked);
  await notices(
    () => write(own),
    () => saveByRename(own),
    () => [remove(home.rules), write(own)],
    () => write(own),
    () => link(linked, join(home.rules, 'b.conf')),
    () => remove(linked),
    () => write(linked),
    () => remove(home.rules),
    () => link(dotfiles, home.rules),
    () => saveByRename(linked),
    () => remove(dotfiles),
    () => write(linked),
  );
});

test('follows a home that is deleted or moved away, and made anew', async () => {
  const { home, dotfiles, notices } = await watched();
  const rule = join(home.rules, 'a.conf');
  await notices(
    () => write(home.config),
    () => remove(home.root),
    () => write(rule),
    () => [renameSync(home.root, dotfiles), write(rule)],
    () => write(rule),
    () => [remove(home.root), write(rule), write(home.config)],
    () => write(rule),
    () => write(home.config),
  );
});

test.for([['a link', (root) => symlinkSync(tempFolder(), root)], ["it's [a] {b,c} *é~"], ['back\\slash']])(
  'follows a home at "%s"',
  async ([name, make]) => {
    const { home, notices } = await watched(name, make);
    const rule = join(home.rules, 'a.conf');
    await notices(...[home.config, home.config, rule, rule].map((path) => () => saveByRename(path)));
  },
);

test("the monitor's own files are no change", async () => {
  const { home, watcher, notices } = await watched();
  await notices(() => write(join(home.rules, 'a.conf')));
  await sleep(500);
  watcher.takeChange();
  for (const path of [home.verdict, home.status, home.monitorLog]) saveByRename(path);
  await sleep(2200);
  expect(watcher.takeChange()).toBe(false);
});
