import { expect, test } from 'vitest';
import { publishLeftovers } from '../../src/store/light/leftovers-file.ts';
import { sandbox } from '../support/sandbox.ts';
import { verdictFor } from '../verdict/blame.ts';

const processes = [
  { pid: 10, owner: 5, kind: 'server', tool: 'vite', gib: 2, listensOn: [5173] },
  { pid: 20, owner: 6, kind: 'test', tool: 'vitest', gib: 1, cores: 0.5 },
];
const { leftovers } = verdictFor({ processes }, []);
const fresh = (fields) => ({ expiresAt: Date.now() + 600_000, ...fields });

test('lists each with its figures and its next step, and the check and sessions mention them', async () => {
  const { run, publish, home } = sandbox();
  publishLeftovers(home, { ...publish(fresh({ leftoverCount: 2 })), leftovers });
  const commands = [['leftovers'], ['leftovers', '--json'], [], ['sessions']];
  const [table, json, check, sessions] = await Promise.all(commands.map((args) => run(args)));
  expect(table.stdout).toMatch(/2.0 GiB +0% +5173 +no +vite process 10\n.*1.0 GiB +50% +\? +yes +vitest worker 20\n/);
  expect(table.stdout).toContain(`End what is disposable: mac-pressure --kill ${leftovers[1].id}\n`);
  expect(JSON.parse(json.stdout)).toMatchObject({ v: 1, leftovers: leftovers.map(({ id }) => ({ id })) });
  for (const { stdout, exitCode } of [check, sessions]) {
    expect(stdout).toContain('Ended sessions left 2 jobs (3.0 GiB, port 5173): mac-pressure leftovers');
    expect(exitCode).toBe(0);
  }
});

test.each([
  [{ leftoverCount: 2 }, 'not known: their list is missing', null, 3],
  [{ leftoverCount: 0 }, 'left nothing running', [], 0],
  [{ leftoverCount: 0, expiresAt: 1 }, 'not known: the monitor is stopped', null, 3],
  [{ blind: ['processes'] }, 'not known: the processes cannot be read', null, 3],
  [{}, 'not known: the monitor is of an older release', null, 3],
])('says "nothing" only when it knows: %j', async (fields, words, listed, exitCode) => {
  const { run, publish } = sandbox();
  publish(fresh(fields));
  const [text, json] = await Promise.all([run(['leftovers']), run(['leftovers', '--json'])]);
  expect(text.stdout).toContain(words);
  expect([JSON.parse(json.stdout).leftovers, text.exitCode, json.exitCode]).toEqual([listed, exitCode, exitCode]);
});
