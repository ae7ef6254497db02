import { expect, test } from 'vitest';
import { agent, child } from '../../support/snapshots.ts';
import { alertOn, culpritsFor } from '../blame.ts';

const pids = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => 10 * n);
const inEach = (fields) => ({
  processes: pids.flatMap((pid) => [agent(pid), child(pid + 1, pid, { cores: 1, ...fields })]),
  sessions: pids.map((pid) => ({ pid, client: 'claude' })),
  cpu: (seconds) => ({ busySeconds: 8 * seconds }),
});
const [CPU, HOG] = ['cpu', 'hog_1'].map((chart) => alertOn(chart, 'cpu'));

test.each(['build', 'other', 'server', 'mcp'])('no one id ends what many sessions run of the kind %s', (kind) => {
  const [{ fix, processes }] = culpritsFor(inEach({ kind }), CPU);
  expect(processes).toHaveLength(8);
  expect([fix.action === 'kill', fix.killWithConsent]).toEqual([false, undefined]);
});

test('a runaway among them comes first, with its own fix', () => {
  const culprits = culpritsFor(inEach({}), [CPU, HOG]);
  expect(culprits.map(({ fix, processes }) => `${fix.action} ${processes.length}`)).toEqual(['kill 1', 'wait 8']);
});
