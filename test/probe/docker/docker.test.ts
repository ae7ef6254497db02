import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GiB, MiB } from '../../../src/core/units.ts';
import { askDocker } from '../../../src/probe/docker/api.ts';
import { DockerWatch } from '../../../src/probe/docker/docker.ts';
import { findDockerSockets } from '../../../src/probe/docker/socket.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { probing } from '../../support/probing.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { standInDocker } from '../../support/stand-in-docker.ts';
import { standInLinux } from '../../support/stand-in-linux.ts';
import { until } from '../../support/until.ts';

/** Each call reads ten seconds after the last. */
function watching(sockets, { maySleep = false, timeoutMs = 60_000 } = {}) {
  let now = 0;
  const ask = (socket, path) => askDocker(socket, path, timeoutMs);
  const watch = new DockerWatch({ findSockets: () => sockets, ask, now: () => now, maySleep });
  return (lit = false) => {
    now += 10_000;
    return watch.read({ now: false, lit });
  };
}

test('containers come with memory, CPU and restarts, safe names, and none of their environment', async () => {
  const docker = await standInDocker([
    { name: 'db', image: 'ghcr.io/shop/postgres:16@sha256:abc', memoryBytes: 300 * MiB },
    { name: 'a"\n$(id)', state: 'restarting', restarts: 41 },
    { name: 'gone', isGone: true },
  ]);
  expect(await watching([docker.socket])()).toEqual({
    vmBytes: 8 * GiB,
    containers: [
      { id: 'c0', name: 'db', image: 'postgres:16', memoryBytes: 300 * MiB, cpuSeconds: 2, restarts: 0 },
      { id: 'c1', name: 'a____id_', image: 'alpine', restarts: 41 },
      { id: 'c2', name: 'gone', image: 'alpine' },
    ],
  });
});

test('a steady container is asked every 30 s; one that restarts, a filling VM and a lit light at every turn', async () => {
  const db = { name: 'db', memoryBytes: GiB };
  const docker = await standInDocker([db]);
  const read = watching([docker.socket]);
  const next = async (change, lit = false) => {
    Object.assign(db, change);
    return (await read(lit)).containers[0];
  };
  await read();
  docker.asked.length = 0;
  expect(await next({ memoryBytes: 2 * GiB })).toMatchObject({ memoryBytes: GiB });
  expect(docker.asked).toEqual(['/containers/json']);
  expect(await next({ restarts: 1, status: 'Up 3 seconds' })).toMatchObject({ restarts: 1 });
  expect(await next({ memoryBytes: 5 * GiB, status: 'Up 2 minutes' }, true)).toMatchObject({ memoryBytes: 5 * GiB });
  expect(await next({ memoryBytes: 6 * GiB })).toMatchObject({ memoryBytes: 6 * GiB });
});

test('a VM that may be asleep is only asked for its list, every two minutes', async () => {
  const docker = await standInDocker();
  const read = watching([docker.socket], { maySleep: true });
  for (let n = 0; n < 13; n++) expect(await read()).toEqual({ containers: [] });
  expect(docker.asked).toEqual(['/containers/json', '/containers/json']);
});

test('a socket that nobody serves is no Docker, and an engine that was quit runs nothing', async () => {
  const stale = join(tempFolder(), 'stale.sock');
  writeAtomically(stale, '');
  expect(await watching([stale])()).toBeUndefined();
  const docker = await standInDocker([{ name: 'db' }]);
  const read = watching([stale, docker.socket]);
  expect((await read()).containers).toHaveLength(1);
  docker.stop();
  expect(await read()).toEqual({ containers: [] });
});

test.each([
  ['hangs', () => {}, 'it was silent for', 200],
  ['never finishes', (_, response) => response.write('['), 'it was silent for', 200],
  ['fails', (_, response) => response.writeHead(500).end('{}'), 'status 500', 60_000],
  ['sends no JSON', (_, response) => response.end('<html>'), 'no usable JSON', 60_000],
  ['sends no list', (_, response) => response.end('{}'), 'no list of containers', 60_000],
  ['sends a path as an id', (_, response) => response.end('[{"Id":"a/b"}]'), 'without an id', 60_000],
  ['floods', (_, response) => response.end(Buffer.alloc(17 * MiB)), 'too long', 60_000],
])('an engine that %s is a failure', async (_how, fault, message, timeoutMs) => {
  const docker = await standInDocker();
  docker.fault = fault;
  await expect(watching([docker.socket], { timeoutMs })()).rejects.toThrow(message);
});

test('while Docker hangs, snapshots go on and its section turns null; then it recovers', async () => {
  const docker = await standInDocker([{ name: 'db' }]);
  const machine = probing(standInLinux, { env: { DOCKER_HOST: docker.host }, firstWaitMs: 1 });
  const held = [];
  docker.fault = (request) => held.push(request);
  expect(await machine.read()).toMatchObject({ docker: undefined, memory: { usedBytes: 6 * GiB } });
  await until('the request', () => held.length);
  machine.advance(16_000);
  expect(await machine.read()).toMatchObject({ docker: null, memory: { usedBytes: 6 * GiB } });
  docker.fault = undefined;
  held[0].destroy();
  const reading = await until('a reading', async () => (await machine.scan()).docker);
  expect(reading.containers).toMatchObject([{ name: 'db' }]);
});

test('the socket is DOCKER_HOST alone, else the current context and then the usual places', () => {
  const HOME = tempFolder();
  const [custom, orb, system] = ['custom.sock', '.orbstack/run/docker.sock', 'system.sock'].map((name) =>
    join(HOME, name),
  );
  for (const path of [custom, orb, system]) writeAtomically(path, '');
  expect(findDockerSockets({ HOME }, system)).toEqual([orb, system]);
  writeAtomically(join(HOME, '.docker/config.json'), '{"currentContext":"mine"}');
  const context = { Name: 'mine', Endpoints: { docker: { Host: `unix://${custom}` } } };
  writeAtomically(join(HOME, '.docker/contexts/meta/0a/meta.json'), JSON.stringify(context));
  expect(findDockerSockets({ HOME }, system)).toEqual([custom, orb, system]);
  expect(findDockerSockets({ HOME, DOCKER_HOST: `unix://${orb}` }, system)).toEqual([orb]);
  expect(findDockerSockets({ HOME, DOCKER_HOST: 'ssh://elsewhere' }, system)).toEqual([]);
});
