import { expect, test } from 'vitest';
import { MAX_VERDICT_BYTES } from '../../src/store/light/read-verdict.ts';
import { agent, child, several, T0 } from '../support/snapshots.ts';
import { alertOn, blamed, culpritsFor, SHOP } from './blame.ts';

const machine = (used, processes) => ({
  sessions: SHOP,
  processes: [agent(5), ...processes],
  limits: { processes: { used, max: 2666 }, ptys: { used, max: used } },
});

test("a session's command is not killed for a table that others have filled", () => {
  const tool = [child(10, 5, { ptys: 1 }), child(11, 5, { ppid: 10, ptys: 1 })];
  for (const table of ['processes', 'ptys']) {
    const fixes = [3, 20, 21].map((used) => blamed(machine(used, tool), alertOn('limits', table)));
    expect(fixes.map((all) => all.slice(0, 2).join())).toEqual([
      expect.stringMatching(/^kill 10 11/),
      'ask-person,wait 10 11',
      'ask-person',
    ]);
  }
});

test('a fork bomb is listed by its oldest members, in a size that readers take five times over', () => {
  const longest = { name: 'n'.repeat(99), identity: '1z141z3-1z141z3-4194304-99999999999-1z141z3', owner: 7 };
  const bomb = several(10_002, 4e6, longest).map((one, n) => ({ ...one, startedAt: T0 - n }));
  const [culprit] = culpritsFor(machine(10_002, bomb), alertOn('limits', 'processes'), 0);
  expect([culprit.processes.length, culprit.processes[0].pid]).toEqual([10_000, 4_010_001]);
  expect(5 * JSON.stringify(culprit).length).toBeLessThan(MAX_VERDICT_BYTES);
});
