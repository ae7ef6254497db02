import { expect, test } from 'vitest';
import { GiB } from '../../../src/core/units.ts';
import { askDocker } from '../../../src/probe/docker/api.ts';
import { DockerWatch } from '../../../src/probe/docker/docker.ts';
import { standInDocker } from '../../support/stand-in-docker.ts';
import { alertOn, culpritsFor } from '../../verdict/blame.ts';

test.for([
  [{ HostConfig: { AutoRemove: true } }, true],
  [{ HostConfig: { AutoRemove: false, Tmpfs: { '/var/lib/postgresql/data': '' } } }, true],
  [{ HostConfig: { AutoRemove: false, Tmpfs: null }, Mounts: [{ Type: 'bind' }, { Type: 'tmpfs' }] }, true],
  [{ HostConfig: { AutoRemove: false, Tmpfs: {} }, Mounts: [{ Type: 'volume', Name: 'disk' }] }, false],
  [{ Mounts: [{ Type: 'volume', Name: 'fast' }] }, true],
])('the command goes by id, and there is none where stopping deletes data: %j', async ([inspection, deletes]) => {
  const { socket, volumes } = await standInDocker([{ name: 'db', memoryBytes: 7 * GiB, inspection }]);
  Object.assign(volumes, { disk: { Options: null }, fast: { Options: { type: 'tmpfs', device: 'tmpfs' } } });
  const watch = new DockerWatch({ findSockets: () => [socket], ask: askDocker, now: () => 0, maySleep: false });
  await watch.read({ now: false, lit: false });
  // This reading asks for no inspection.
  const docker = await watch.read({ now: false, lit: true });
  const [{ fix }] = culpritsFor({ docker }, alertOn('docker_memory', 'docker'));
  const warns = [fix.text, fix.personText].map((text) => text.includes('deletes the data'));
  expect([fix.command, warns]).toEqual([deletes ? undefined : 'docker stop c0', [deletes, deletes]]);
});
