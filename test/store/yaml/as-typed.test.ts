import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readBatchFile } from '../../../src/admission/batch/batch-file.ts';
import { defaultConfig, readConfig } from '../../../src/store/config/load.ts';
import { sandbox, tempFolder } from '../../support/sandbox.ts';

async function readJob(text) {
  const file = join(tempFolder(), 'jobs.yaml');
  writeFileSync(file, `- make\n${text}\n`);
  return (await readBatchFile(file, defaultConfig().batch)).at(-1);
}

const AS_TYPED = [
  'grep -c "a #b" notes.txt',
  "git commit -m 'Fix #12'  # and a comment",
  'echo a\\ #b',
  'echo "$(echo "a #b")"',
  'echo a#b $# !x &c *',
  'true',
  '1.10',
];

test.each(AS_TYPED)('the shell gets %s', async (line) => {
  for (const text of [`- ${line}`, `- command: ${line}`, `- Command:\n    ${line}`]) {
    expect((await readJob(text)).argv).toEqual(['/bin/sh', '-c', line]);
  }
});

test.each([
  ['- npm test # a line for sh', 'npm test'],
  ["- '! grep -q TODO a.ts'  # must find none", '! grep -q TODO a.ts'],
  ['- |\n  cd a #b\n  ! make', 'cd a #b\n! make\n'],
  ['- make &&\n  make test', 'make && make test'],
  ['- "printf \'%s\\\\b\' a"', "printf '%s\\b' a"],
  ['- &again make test\n- *again', 'make test'],
  ['- null', 'null'],
  ["- 'cd a\n\n  make'", 'cd a\nmake'],
  ['- "make \\\n  test"', 'make test'],
])('%j runs %j', async (text, line) => expect((await readJob(text)).argv.at(-1)).toBe(line));

test('words and folders stay as typed', async () => {
  expect((await readJob('- [ ls, ~, null, no, 007 ]  # a list')).argv).toEqual(['ls', '~', 'null', 'no', '007']);
  expect((await readJob('- - ls # the program\n  - -l # long')).argv).toEqual(['ls', '-l']);
  expect((await readJob('- { command: ls, cwd: ~ }')).cwd).toBe(homedir());
  expect((await readJob('- prompt: Mend C#.  # a comment\n  # another\n  maxTurns: 1')).prompt).toBe('Mend C#.');
});

test.each([
  ['- ! grep -q TODO a.ts', 'drop the leading !'],
  ['- command: ! test -e lock', 'drop the leading !'],
  ['- ! [ -e lock ]', 'drop the leading !'],
  ['- ! [test, -e, lock]', 'drop the leading !'],
  ['- !grep TODO a.ts', 'drop the leading !'],
  ['- [find, ., ! -name, x]', 'drop the leading !'],
  ['- [test, !, -e, lock]', 'drop the leading !'],
  ['- prompt: !important Mend it', 'drop the leading !'],
  ['- &>log make', 'starts with &'],
  ['- prompt: &mut is the subject', 'starts with &'],
  ['- *.sh', 'starts with * needs quotes'],
  ['- [ -f a.ts ]', 'read [ ] as a list'],
  ['- [ -f a.ts ] && make', 'quotes'],
  ['- { make; make test; }', 'put it in quotes'],
  ['- scp a.ts host:', 'put it in quotes'],
  ['- command: echo note: done', 'needs quotes'],
  ['- "$HOME/my tool" --all', 'quotes'],
  ['- name: a\n\tcommand: make', 'indented with a tab'],
  ['- > empty.txt', 'quotes'],
  ['- "grep \'\\bword\' a.ts"', 'control character'],
  ['- command: cd build\n    rm -rf *', 'join these lines'],
  ['- make \\\n  test', 'join these lines'],
  ['- prompt: Fix issue #12 and no other', 'drop the text from " #"'],
  ['- prompt: Count the # of tests', 'drop the text from " #"'],
  ['- prompt: #12 is broken', 'drop the text from " #"'],
  ['- prompt: Fix these\n    #12 first', 'drop the line that starts with #'],
  ['- prompt:\n    # Task\n\n    Mend it', 'drop the line that starts with #'],
  ["- 'rm -rf build\n  src/make.sh'", 'join these lines'],
  ['- command: "rm -rf build\n    src/make.sh"', 'join these lines'],
  ['- - sh\n  - echo "a #b"', 'drop the text from " #"'],
  ['- command: make\n  cwd: /tmp #2', 'drop the text from " #"'],
])('%j is refused', async (text, cause) => {
  const error = await readJob(text).catch((thrown) => thrown);
  expect(error).toMatchObject({ exitCode: 65, message: expect.stringContaining(cause) });
  expect(error.message).toMatch(/jobs\.yaml:[235]: /);
});

test.each([
  [
    'supervise:\n  agents:\n    a:\n      command: claude\n      prompt: Fix issue #12',
    ':5: supervise.agents.a.prompt',
  ],
  ['supervise:\n  services:\n    a:\n      command: ! serve', ':4: supervise.services.a.command'],
  [
    'hosts:\n  "*":\n    notify:\n      command:\n        - post\n        - to #alerts',
    ':6: hosts.*.notify.command[1]',
  ],
])('config.yaml refuses %j too', async (text, place) => {
  const { home, writeConfig } = sandbox();
  writeConfig(text);
  const { config, faults } = await readConfig(home);
  expect(faults).toEqual([expect.stringContaining(`${place}: YAML would drop`)]);
  expect(config).toEqual(defaultConfig());
});
