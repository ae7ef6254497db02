import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { restoringLine } from '../../src/admission/caller-environment.ts';

// A Mac does not show what the launcher was given.
test.runIf(process.platform === 'linux')(
  'what the shell changed is put back, with no value among the arguments',
  () => {
    const given = ['KEY=hush', "npm_//it's\\ #a/:token=hush 'one'\n$two", '-x=hush', 'EMPTY.=', 'IFS=hush'];
    const line = restoringLine([...given, ''], ['KEY=hush', 'IFS= ', 'PWD=/', '']);
    const seen = execFileSync('/bin/sh', ['-c', `${line} /bin/cat /proc/self/environ`], { env: { KEY: 'hush' } });
    expect(
      `${seen}`
        .split('\0')
        .filter((entry) => !/^(SHLVL=|_=|$)/.test(entry))
        .sort(),
    ).toEqual(given.toSorted());
    expect(line.slice(line.indexOf('; exec '))).not.toContain('hush');
  },
);

test('nothing is changed when what was given is not known', () => {
  expect(restoringLine([], ['PWD=/'])).toBe('exec /usr/bin/env --');
});
