import { expect, test } from 'vitest';
import { weighCommand } from '../../src/clients/recognise.ts';
import { LISTED_NAMES } from '../../src/programs/catalogue.ts';
import { classify } from '../../src/programs/classify.ts';
import { isPassive } from '../../src/signals/disposable.ts';

const classifyLine = (line) => classify({ executable: '', argv: line.split(' ') });

test('each name stands in one row', () => {
  const names = LISTED_NAMES.join(' ')
    .replace(/\S+=/g, '')
    .split(/[\s,]+/);
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

test.each([
  ['eslint .', 'build', 'heavy'],
  ['bats test', 'test', 'heavy'],
  ['cabal build', 'build', 'heavy'],
  ['cabal test', 'test', 'heavy'],
  ['cabal list', 'other', 'light'],
  ['torchrun train.py', 'build', 'heavy'],
  ['buck2 build //...', 'build', 'heavy'],
  ['conda install numpy', 'build', 'heavy'],
  ['x86_64-linux-gnu-gcc-12 a.c', 'build', 'heavy'],
  ['python3.13t -m pytest', 'test', 'heavy'],
  ['python build.py -c release.toml', 'other', 'heavy'],
  ['prettier --write .', 'build', 'light'],
  ['tar czf a.tgz a', 'build', 'light'],
  ['just test', 'other', 'heavy'],
  ['pdm test', 'other', 'heavy'],
  ['pest case.pst', 'other', 'heavy'],
])('%s is a process of kind %s, and a %s command', (line, kind, weight) => {
  expect([classifyLine(line).kind, weighCommand(line)]).toEqual([kind, weight]);
});

test('a name that is only like that of a shell, a filter or a test runner is an unknown program', () => {
  for (const name of ['sh2', 'cat1', 'Jest']) {
    expect(classifyLine(name)).toEqual({ kind: 'other' });
    expect(isPassive({ kind: 'other', name })).toBe(false);
  }
});
