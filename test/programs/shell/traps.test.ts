import { expect, test } from 'vitest';
import { readTraps } from '../../../src/programs/shell/traps.ts';

test.for([
  ['work', 'dies'],
  ['trap - TERM; work', 'dies'],
  ['trap "rm x; exit 1" TERM', 'fails'],
  ['trap -- "exit 130" INT 15', 'fails'],
  ['if a; then trap "exit 0" SIGTERM; fi', 'exits'],
  ['trap "rm x; exit" TERM', 'exits'],
  ['trap "exit 256" TERM', 'exits'],
  ["trap 'rm x; trap - TERM; kill $$' TERM", 'fails'],
  ["trap 'rm x; kill $$' TERM", 'goes-on'],
  ['trap "echo exit" TERM', 'goes-on'],
  ['trap "" TERM', 'goes-on'],
  ['trap tidy $SIGNALS', 'goes-on'],
  ['stop() { rm x; exit 1; }; trap stop TERM', 'fails'],
  ['stop()\n{\n  a || { b; }\n  exit 1\n}\ntrap stop TERM', 'fails'],
  ['function stop {\n  die\n}\nfunction die() { exit 2; }\ntrap stop TERM', 'fails'],
  ['stop() { a || { exit 1; }; b; }; trap stop TERM; exit 1', 'goes-on'],
  ['stop() { if a; then exit 1; fi; }; trap stop TERM', 'goes-on'],
  ['stop() { stop; }; trap stop TERM', 'goes-on'],
  ['', 'goes-on'],
])('on TERM, %j %s', ([text, onTerm]) => {
  expect(readTraps(text, true).onTerm).toBe(onTerm);
});

test('a sourced file may set any trap, unless the kernel shows that TERM is not handled', () => {
  expect(readTraps('. ./lib.sh; work', true)).toMatchObject({ mayWork: true, onTerm: 'goes-on' });
  expect(readTraps('. ./lib.sh; work', false)).toMatchObject({ mayWork: false, onTerm: 'dies' });
});

test.for([
  ["trap 'kill 0' EXIT", 'group', false],
  ['end() { kill -- -$$; }; trap end EXIT', 'group', false],
  ["trap 'kill $(jobs -p); rm x' EXIT", 'jobs', true],
  ["trap 'echo kill 0' EXIT; kill 0", undefined, false],
  ['trap \'jobs -p > "$f"\' EXIT', undefined, false],
])('%j kills %s', ([text, kills, mayWork]) => {
  expect(readTraps(text, true)).toMatchObject({ kills, mayWork });
});
