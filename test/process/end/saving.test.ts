import { once } from 'node:events';
import { expect, test } from 'vitest';
import { prepareForSaves } from '../../../src/process/end/saving.ts';
import { terminate } from '../../../src/process/end/terminate.ts';
import { readProcess } from '../../../src/process/identity.ts';
import { startProcess, tempFolder } from '../../support/sandbox.ts';

test.each([
  ['is left to finish its save', 'trap "trap - TERM; { sleep 2; } >saved; exit" TERM', 'terminated'],
  [
    'is left to rewrite many small files',
    `trap 'for n in {1..20}; do printf %99s >$n; sleep .1; done; exit' TERM`,
    'terminated',
  ],
  ['is left to wait for a child that saves', `trap 'sh -c "sleep 2; :"; exit' TERM`, 'terminated'],
  ['is killed if it ignores TERM, whatever it writes', 'trap "" TERM; exec 3>log', 'killed'],
  ['is killed if its handler saves nothing', 'trap : TERM', 'killed'],
])('a process that outlasts the grace %s', async (_, trap, outcome) => {
  const script = `${trap}; echo up; for n in {1..300}; do sleep .1; done`;
  const child = startProcess('bash', ['-c', script], { cwd: tempFolder() });
  await once(child.stdout, 'data');
  const targets = [readProcess(child.pid)];
  const endings = await terminate(targets, { graceMs: 1000, awaitEnd: await prepareForSaves(targets) });
  expect(endings).toMatchObject([{ outcome }]);
});

test('a handler that is quiet at first has its time to begin', async () => {
  const script = `process.on('SIGTERM', () => setTimeout(process.exit, 1500)); setTimeout(() => {}, 30_000); console.log('up')`;
  const child = startProcess(process.execPath, ['-e', script]);
  await once(child.stdout, 'data');
  const targets = [readProcess(child.pid)];
  const endings = await terminate(targets, {
    graceMs: 500,
    awaitEnd: await prepareForSaves(targets, { quietMs: 20_000 }),
  });
  expect(endings).toMatchObject([{ outcome: 'terminated' }]);
});

test('one that logs as it leaks is not taken to be saving', async () => {
  const script = `process.on('SIGTERM', () => {}); const held = []; setTimeout(process.exit, 20_000);
    setInterval(() => console.log('batch'.repeat(20), held.length < 100 && held.push(Buffer.alloc(2 << 20, 1))), 50);`;
  const child = startProcess(process.execPath, ['-e', script]);
  await once(child.stdout, 'data');
  const targets = [readProcess(child.pid)];
  const endings = await terminate(targets, { graceMs: 1000, awaitEnd: await prepareForSaves(targets) });
  expect(endings).toMatchObject([{ outcome: 'killed' }]);
});
