import { once } from 'node:events';
import { expect, test } from 'vitest';
import { awaitSaves } from '../../src/kill/saving.ts';
import { terminate } from '../../src/process/end/terminate.ts';
import { readProcess } from '../../src/process/identity.ts';
import { startProcess, tempFolder } from '../support/sandbox.ts';

test.each([
  ['is left to finish its save', 'trap "exec 3>saved; sleep 2; exit" TERM', 'terminated'],
  ['is killed if its handler saves nothing', 'trap : TERM', 'killed'],
])('a process that outlasts the grace %s', async (_, trap, outcome) => {
  const script = `${trap}; echo up; for n in $(seq 300); do sleep .1; done`;
  const child = startProcess('bash', ['-c', script], { cwd: tempFolder() });
  await once(child.stdout, 'data');
  const endings = await terminate([readProcess(child.pid)], { graceMs: 1000, awaitEnd: awaitSaves });
  expect(endings).toMatchObject([{ outcome }]);
});
