import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withFittingShell } from '../../../src/admission/batch/job-command.ts';

test.for([
  ['{ sleep .2; echo first; } &>/dev/null && jobs', ''],
  ['pushd /usr >/dev/null; pwd', '/usr\n'],
  ['echo a{,.bak}; [[ a == a ]] && echo same', 'a a.bak\nsame\n'],
  ['(source ./missing; echo on) 2>/dev/null || echo stopped', 'stopped\n'],
  ['if [[ -d /usr ]]; then echo there; fi', 'there\n'],
  ['set -o pipefail; (( 4 > 3 )) && echo more', 'more\n'],
  ['[ a == a ] && echo same', 'same\n'],
])('the line %s means what it does on a Mac', ([line, expected]) => {
  const [shell, ...words] = withFittingShell({ argv: ['/bin/sh', '-c', line], isLine: true });
  expect(`${execFileSync(shell, words)}`).toBe(expected);
});

test('any other line, and any list, stays with sh', () => {
  const argvOf = (line) => ['/bin/sh', '-c', line];
  const plain = argvOf("cp -r source target >log 2>&1 & grep '[^#]' log | jq '{a,b}'");
  expect(withFittingShell({ argv: plain, isLine: true })).toEqual(plain);
  expect(withFittingShell({ argv: argvOf('pushd a') })).toEqual(argvOf('pushd a'));
});
