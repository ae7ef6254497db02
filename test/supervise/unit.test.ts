import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig, readConfig } from '../../src/store/config/load.ts';
import { hasPromisedHeartbeats, lastHeartbeatAt, unitsOf } from '../../src/supervise/unit.ts';
import { sandbox, tempFolder } from '../support/sandbox.ts';

async function unitsFrom(section) {
  const { home, writeConfig } = sandbox();
  writeConfig(`supervise: ${section}`);
  return unitsOf((await loadConfig(home)).supervise, home, '/Users/pat');
}

test('paths start at the working folder, and that at the home folder', async () => {
  const [unit] = await unitsFrom(
    '{ agents: { a: { command: [~/bin/x, 007, 1.10], cwd: shop, envFile: ~/a.env, heartbeat: beat, inbox: /in } } }',
  );
  expect(unit).toMatchObject({
    command: ['/Users/pat/bin/x', '007', '1.10'],
    cwd: '/Users/pat/shop',
    envFile: '/Users/pat/a.env',
    heartbeats: [expect.stringMatching(/units\/a\/heartbeat$/), '/Users/pat/shop/beat'],
    agent: { inbox: '/in', promptVia: 'argument' },
    tier: 1,
  });
});

test('a command may be one line of plain words', async () => {
  const [unit] = await unitsFrom('{ services: { db: { command: redis-server  --port=6380 } } }');
  expect(unit).toMatchObject({ command: ['redis-server', '--port=6380'], tier: Infinity, agent: undefined });
});

test.each([
  ['{ agents: { a: { command: "cd x && claude" } } }', 'use a list of words'],
  ['{ agents: { a: { command: "KEY=1 claude" } } }', 'use a list of words'],
  ['{ agents: { a: { command: [] } } }', 'use a list of words'],
  ['{ agents: { a: { cwd: x } } }', 'use a list of words'],
  ['{ agents: { "../a": { command: x } } }', 'at most 40 letters'],
  ['{ agents: { "a;b": { command: x } } }', 'at most 40 letters'],
  ['{ agents: { a: { command: x } }, services: { A: { command: x } } }', 'another agent or service has this name'],
  ['{ agents: { a: { command: x, tier: 0 } } }', 'which is shed first'],
  ['{ checkEvery: 3m }', 'from 50ms to 2m'],
])('refuses %s', async (section, advice) => {
  const { home, writeConfig } = sandbox();
  writeConfig(`supervise: ${section}`);
  expect((await readConfig(home)).faults).toEqual([expect.stringContaining(advice)]);
});

test("an earlier run's heartbeat is neither a heartbeat nor a promise", () => {
  const path = join(tempFolder(), 'beat');
  writeFileSync(path, '');
  utimesSync(path, 100, 100);
  const heard = (startedAt) => {
    const unit = { heartbeats: ['/missing', path], indirectHeartbeat: '/missing', startedAt };
    return [lastHeartbeatAt(unit), hasPromisedHeartbeats(unit)];
  };
  expect([heard(90_000), heard(200_000)]).toEqual([
    [100_000, true],
    [0, false],
  ]);
});

test('the newest heartbeat counts, unless it lies in the future', () => {
  const folder = tempFolder();
  const heartbeats = [100, 200, 9000].map((seconds) => {
    const path = join(folder, String(seconds));
    writeFileSync(path, '');
    utimesSync(path, seconds, seconds);
    return path;
  });
  expect(lastHeartbeatAt({ heartbeats: [...heartbeats, '/missing'], indirectHeartbeat: '/missing' }, 300_000)).toBe(
    200_000,
  );
});
