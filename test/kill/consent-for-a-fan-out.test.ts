import { expect, test } from 'vitest';
import { chooseTargets } from '../../src/kill/choose.ts';
import { agent, child, several } from '../support/snapshots.ts';
import { RAM, SHOP, verdictFor } from '../verdict/blame.ts';

const job = (pid, fields) => child(pid, 5, { kind: 'build', gib: 1, ...fields });
const FOUR = several(4, 10, job(0));
const verdictOf = (processes) => verdictFor({ processes: [agent(5), ...processes], sessions: SHOP }, [RAM]);

/** What the command that was shown for `FOUR`, and so for 12 and 13, ends once these run. */
function endedAmong(processes) {
  const [shown] = verdictOf(FOUR).culprits;
  const now = verdictOf(processes);
  const target = shown.fix.command.split(' ')[2].replace(shown.id, now.culprits[0].id);
  return chooseTargets(now, [target]).flatMap(({ members }) => members.map(({ pid }) => pid));
}

test('it ends the runs that were shown, with their new workers, and no run that began later', () => {
  expect(endedAmong([...FOUR, job(20, { bornAt: 0 }), job(21, { ppid: 13, bornAt: 0 })])).toEqual([13, 21]);
});

test('it is refused once the excess is another run, younger or older', () => {
  const workersOf = (ppid) => several(4, 30, job(0, { ppid, gib: 2.5, bornAt: 0 }));
  const refused = /no excess now among the runs that were named.*--kill/;
  expect(() => endedAmong([...FOUR, job(20, { bornAt: 0 }), ...workersOf(20)])).toThrow(refused);
  expect(() => endedAmong([...FOUR, ...workersOf(10)])).toThrow(refused);
});
