import { expect, test } from 'vitest';
import { onFailureOf, skipsWorkOnFailure } from '../../../src/programs/shell/failed-step.ts';

test.for([
  ['a; hog x', 'fails'],
  ['cd a && hog x && b', 'fails'],
  ['set -eu; hog x; b', 'fails'],
  ['set -x -o errexit; for f in a; do hog $f; rm $f; done', 'fails'],
  ['hog x || exit; b', 'fails'],
  ['hog x; exit $?', 'fails'],
  ['set -eo pipefail; hog x | tee log; b', 'fails'],
  ['set -e; f() { hog x; b; }; f; c', 'fails'],
  ['set -e; "$@"; b', 'fails'],
  ['hog x || undo', 'handles'],
  ['(cd a && hog x) || { undo; exit 1; }', 'handles'],
  ['hog x; code=$?; undo; exit $code', 'handles'],
  ['set -e; set +e; hog x; code=$?; set -e; undo; exit $code', 'handles'],
  ['if ! hog x; then undo; exit 1; fi', 'handles'],
  ['trap undo ERR; hog x; b', 'handles'],
  ['f() { a; hog x; }; f || undo', 'handles'],
  ['if a; then hog x; fi', 'fails'],
  ['set -e; { hog x; b; } || undo', 'ignores'],
  ['set -e; hog x & pid=$!; wait $pid; b', 'fails'],
  ['hog x; b', 'ignores'],
  ['hog x; echo done', 'ignores'],
  ['hog x; echo $?; b', 'ignores'],
  ['hog x || true; b', 'ignores'],
  ['hog x || true; b || exit 1', 'ignores'],
  ['hog x || { echo failed; }; b', 'ignores'],
  ['hog x || exit 0', 'ignores'],
  ['hog x & wait', 'ignores'],
  ['set -e; hog x && a; b', 'ignores'],
  ['set -e; hog x | tee log; b', 'ignores'],
  ['set -e; set +e; hog x; b', 'ignores'],
  ['set -e; f() { hog x; b; }; f || exit 1', 'ignores'],
  ['hog x; set -e; b', 'ignores'],
  ['set -e; echo "$(hog x)"; b', 'ignores'],
  ['hog x; b; hog x', 'ignores'],
  ['f() { f; hog x; }; f; b', 'ignores'],
  ['', 'ignores'],
])('%j %s', ([text, expected]) => {
  expect(onFailureOf(text, ['sh', 'job.sh'], { argv: ['/bin/hog', 'x'] })).toBe(expected);
});

test("the shell's own arguments may have it stop on an error", () => {
  expect(onFailureOf('hog; b', ['sh', '-ec', 'hog; b'], { argv: ['hog'] })).toBe('fails');
});

test.for([
  ['set -e; x=$(hog); b', 'fails'],
  ['set -e; x=$(hog; a); b', 'ignores'],
  ['set -e; cat <(hog); b', 'ignores'],
  ['set -e; { hog; a; } | cat; b', 'ignores'],
  ['set -eo pipefail; (hog | cat; a) || b', 'ignores'],
])('%j, where a subshell writes into a pipe, %s', ([text, expected]) => {
  expect(onFailureOf(text, ['sh'], { argv: ['hog'], hasOwnPipe: true, isInSubshell: true })).toBe(expected);
});

test.for([
  ['set -e; hog x; git commit', true],
  ['hog x && git commit; echo done', true],
  ['if hog x; then git commit; fi; echo done', true],
  ['hog x || exit 1; git commit', true],
  ['source .env; hog x', false],
  ['hog x; code=$?; rm -f scratch; exit $code', false],
  ['hog x && echo bye; touch tidied', false],
  ['cd a && hog x; bash', false],
  ['while :; do hog x; done', false],
])('whether %s skips work when hog fails: %s', ([line, expected]) => {
  expect(skipsWorkOnFailure(line, ['bash', '-c', line], ['hog', 'x'])).toBe(expected);
});
