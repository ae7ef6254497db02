import { mkdirSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { waiter, workshop } from '../admission/real-processes.ts';
import { BIN, startProcess } from '../support/sandbox.ts';

test('run works in a folder that was deleted', async () => {
  const box = workshop();
  mkdirSync(box.path('gone'));
  const script = 'cd gone; rmdir ../gone; "$0" run -- echo ran';
  const { stdout } = await execa('/bin/sh', ['-c', script, BIN], { cwd: box.userHome, env: box.env });
  expect(stdout).toBe('ran');
});

test.for(['run', 'batch'])('under nohup, %s and its job outlast a hang-up', async (command) => {
  const box = workshop();
  writeFileSync(box.path('job.sh'), `${waiter('job')}; echo "done$MAC_PRESSURE_IGNORED" > result`);
  writeFileSync(box.path('jobs.yaml'), '- sh job.sh');
  const args = command === 'run' ? ['run', '--', 'sh', 'job.sh'] : ['batch', 'jobs.yaml'];
  const child = startProcess('nohup', [BIN, ...args], { cwd: box.userHome, env: box.env, detached: true });
  await box.pidIn('job');
  process.kill(-child.pid, 'SIGHUP');
  writeFileSync(box.path('job.go'), '');
  expect(await child.exited).toEqual([0, null]);
  expect(box.read('result')).toBe('done\n');
});
