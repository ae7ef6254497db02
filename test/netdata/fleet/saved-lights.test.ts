import { expect, test } from 'vitest';
import { GiB } from '../../../src/core/units.ts';
import { machineWithRoom, rememberFleet } from '../../../src/netdata/fleet/saved-lights.ts';
import { homeAt } from '../../../src/store/home.ts';
import { tempFolder } from '../../support/sandbox.ts';

test('names the other GREEN machine with the most room, from a fresh file only', () => {
  const home = homeAt(tempFolder());
  expect(machineWithRoom(home)).toBeUndefined();
  const machine = (name, gib, fields) => ({ name, light: 'GREEN', availableBytes: gib * GiB, ...fields });
  rememberFleet(
    home,
    [
      null,
      machine('a', 1),
      machine('b', 2),
      machine('c', 9, { light: 'RED' }),
      machine('d', 9, { isThisMachine: true }),
    ],
    0,
  );
  expect(machineWithRoom(home, 0, 60_000)).toBe('The machine b is GREEN, with 2.0 GiB available.');
  expect(machineWithRoom(home, 2 * GiB, 0)).toContain('machine b');
  expect([machineWithRoom(home, 3 * GiB, 0), machineWithRoom(home, 0, 60_001)]).toEqual([undefined, undefined]);
});
