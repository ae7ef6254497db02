import { expect, test } from 'vitest';
import { snapshotSchema } from '../../src/core/snapshot.ts';
import { sandbox } from '../support/sandbox.ts';
import { standInDocker } from '../support/stand-in-docker.ts';
import { until } from '../support/until.ts';

test('record prints whole snapshots that replay accepts', async () => {
  const docker = await standInDocker([{ name: 'db' }]);
  const box = sandbox({ DOCKER_HOST: docker.host });
  const { stdout, exitCode } = await box.run(['record', '--count', '2', '--every', '0.2']);
  const snapshots = stdout.split('\n').map((line) => snapshotSchema.parse(JSON.parse(line)));
  expect([exitCode, snapshots.length]).toEqual([0, 2]);
  expect(snapshots[0].docker.containers).toMatchObject([{ name: 'db' }]);
  expect(snapshots[1].at).toBeGreaterThan(snapshots[0].at);
  for (const { memory, processes } of snapshots) {
    expect(memory.usedBytes).toBeGreaterThan(0);
    expect(processes.map(({ pid }) => pid)).toContain(process.pid);
  }
  const replayed = await box.run(['replay', '-', '--json'], { input: stdout });
  expect(replayed.stdout.split('\n').map((line) => JSON.parse(line).at)).toEqual(snapshots.map(({ at }) => at));
});

test('a Docker that hangs is null in the very first snapshot, and record still ends', async () => {
  const docker = await standInDocker();
  docker.fault = () => {};
  const { stdout } = await sandbox({ DOCKER_HOST: docker.host }).run(['record', '--count', '1']);
  expect(JSON.parse(stdout)).toMatchObject({ docker: null, memory: { usedBytes: expect.any(Number) } });
});

test('record ends quietly when its reader does', async () => {
  const record = sandbox().start(['record', '--every', '0.1']);
  await until('a snapshot', () => record.output());
  record.stdout.destroy();
  expect((await record.exited)[0]).toBe(0);
});

test.each([
  ['--every', '0'],
  ['--every', 'soon'],
  ['--count', '0'],
])('record %s %s is a usage error', async (option, value) => {
  expect(await sandbox().run(['record', option, value])).toMatchObject({
    exitCode: 64,
    stderr: expect.stringContaining(option),
  });
});
