import { randomBytes } from 'node:crypto';
import { linkSync, mkdirSync, realpathSync, statSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import * as fs from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { GiB, KiB, MiB } from '../../../src/core/units.ts';
import { findLargest } from '../../../src/probe/volumes/largest.ts';
import { Mounts } from '../../../src/probe/volumes/mounts.ts';
import { tempFolder } from '../../support/sandbox.ts';

/** `files` has a size in MiB or a text for each path. */
function tree(files) {
  const root = realpathSync(tempFolder());
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const data = typeof content === 'string' ? content.replace('ROOT', root) : randomBytes(content * MiB);
    writeFileSync(join(root, path), data);
  }
  const search = (places, bounds = {}, mounts = new Mounts()) => {
    const list = Object.entries(places).map(([path, kind]) => ({ path: join(root, path), kind }));
    return findLargest(mounts, list, [statSync(root).dev], bounds);
  };
  const found = async (...args) =>
    (await search(...args)).map(
      ({ kind, path, bytes, atLeast }) =>
        `${kind} ${relative(root, path)} ${Math.round(bytes / MiB)}${atLeast ? '+' : ''}`,
    );
  return { root, search, found };
}

const many = (folder, count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`${folder}/${n}`, '']));

test("a project's build folders, caches and worktrees are found, and its own files are not", async () => {
  const { found } = tree({
    'shop/src/video.mp4': 6,
    'shop/.git/HEAD': '',
    'shop/.git/objects/dist/pack': 6,
    'shop/packages/web/node_modules/a/dist/x': 3,
    'shop/.mypy_cache/x': 1,
    'shop/.git/worktrees/fix/gitdir': 'ROOT/fix/.git\n',
    'shop/.git/worktrees/gone/gitdir': 'ROOT/gone/.git\n',
    'shop/.git/worktrees/busy/gitdir': '../../../../busy/.git\n',
    'fix/notes': 1,
    'fix/target/x': 3,
    'busy/notes': 1,
    'busy/target/x': 2,
  });
  expect(await found({ shop: 'project', busy: 'project', '.': 'wide' })).toEqual([
    'worktree fix 4',
    'build shop/packages/web/node_modules 3',
    'build busy/target 2',
    'cache shop/.mypy_cache 1',
  ]);
});

test.each(['shop/packages/web', 'busy', 'busy/src'])(
  'a session in %s leads to the whole repository',
  async (folder) => {
    const { found } = tree({
      'shop/packages/web/a': '',
      'shop/target/x': 3,
      'shop/.git/HEAD': '',
      'shop/.git/worktrees/old/gitdir': 'ROOT/old/.git\n',
      'shop/.git/worktrees/busy/gitdir': 'ROOT/busy/.git\n',
      'old/notes': 2,
      'busy/.git': 'gitdir: ROOT/shop/.git/worktrees/busy\n',
      'busy/src/a': 1,
    });
    const inUse = folder.startsWith('busy');
    expect(await found({ [folder]: 'project', '.': 'wide' })).toEqual([
      'build shop/target 3',
      'worktree old 2',
      ...(inUse ? [] : ['worktree busy 1']),
    ]);
  },
);

test('git leads no search into the home folder', async () => {
  const { found } = tree({
    'home/.git/HEAD': '',
    'home/photos/out/x': 2,
    'home/a/notes': '',
    'home/b/.git/HEAD': '',
    'home/b/.git/worktrees/w/gitdir': 'ROOT/home/.git',
  });
  expect(await found({ 'home/a': 'project', 'home/b': 'project', home: 'wide' })).toEqual([]);
});

test('a temporary folder gives its entries with most bytes, and those with most files', async () => {
  const big = Object.fromEntries([2, 3, 4, 5].map((size) => [`tmp/big${size}`, size]));
  const largest = await tree({ ...big, ...many('tmp/tests/deep', 30) }).search({ tmp: 'temporary' }, { width: 16 });
  expect(largest[0]).toMatchObject({ kind: 'whole', files: 36 });
  expect(largest[1]).toMatchObject({ kind: 'temporary', path: expect.stringMatching(/big5$/), files: 1 });
  expect(largest).toContainEqual(expect.objectContaining({ path: expect.stringMatching(/tests$/), files: 32 }));
  expect(largest.some(({ atLeast }) => atLeast)).toBe(false);
});

test('no link is followed, a file with two names counts once, and a hole not at all', async () => {
  const { root, found } = tree({
    'far/x': 4,
    'p/dist/a': 2,
    'p/dist/hole': '',
    'p/.git/HEAD': '',
    'p/.git/worktrees/w/gitdir': 'ROOT/p/build/.git',
  });
  symlinkSync(`${root}/far`, `${root}/p/build`);
  symlinkSync(`${root}/far`, `${root}/p/dist/out`);
  symlinkSync(`${root}/p/dist`, `${root}/p/dist/loop`);
  linkSync(`${root}/p/dist/a`, `${root}/p/dist/b`);
  truncateSync(`${root}/p/dist/hole`, GiB);
  expect(await found({ p: 'project' })).toEqual(['build p/dist 2']);
});

test("a `.git` that holds no repository does not make others' folders the project's", async () => {
  const { found } = tree({ '.git/config.worktree': '', 'shop/dist/x': 1, 'other/dist/x': 2 });
  expect(await found({ shop: 'project' })).toEqual(['build shop/dist 1']);
});

test('it stays on the volume', async () => {
  const { found } = tree({ 'p/dist/a': 1, 'p/dist/mounted/b': 3 });
  const lstat = async (path) => Object.assign(await fs.lstat(path), path.endsWith('mounted') && { dev: -1 });
  expect(await found({ p: 'project' }, {}, new Mounts({ ...fs, lstat }))).toEqual(['build p/dist 1']);
});

test.each([
  [{ entries: 20 }, 20],
  [{ entriesOfFolder: 10 }, 35],
  [{ waitingFolders: 2 }, 90],
])('cut short by %o, only what was not all counted says "at least"', async (bounds, mostFiles) => {
  const { search } = tree({
    'p/.cache/a': '',
    ...many('p/dist/a', 40),
    ...many('p/dist/b', 40),
    ...many('p/dist/c', 40),
  });
  const largest = await search({ p: 'project' }, bounds);
  const [dist, cache] = ['build', 'cache'].map((kind) => largest.find((holder) => holder.kind === kind));
  expect([dist.atLeast, cache.atLeast, cache.files]).toEqual([true, undefined, 2]);
  expect(dist.files).toBeLessThan(mostFiles);
});

test('a few large files are found among more small ones than the search can take', async () => {
  const packages = ['a', 'b', 'c'].flatMap((project) =>
    Array.from({ length: 40 }, (_, n) => many(`${project}/node_modules/${n}/lib`, 3)),
  );
  const { found } = tree(Object.assign({ 'd/target/debug/deps/x': 5 }, ...packages));
  const projects = { a: 'project', b: 'project', c: 'project', d: 'project' };
  expect((await found(projects, { entries: 200, waitingFolders: 50 }))[0]).toBe('build d/target 5');
});

test('with no time left it reads nothing', async () => {
  const [whole] = await tree({ 'tmp/a': 1 }).search({ tmp: 'temporary' }, { ms: -1 });
  expect(whole.atLeast).toBe(true);
  expect(whole.bytes).toBeLessThan(KiB);
});
