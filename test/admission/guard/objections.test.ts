import { expect, test } from 'vitest';
import { decideSpawn } from '../../../src/admission/guard/objections.ts';
import { commandRefusal, spawnRefusal, spawnWarning } from '../../../src/admission/guard/wording.ts';
import { GiB } from '../../../src/core/units.ts';
import { CONFIG, jobLease, lit, machine, NOW, spawnLease } from '../builders.ts';

const spawns = (count) => Array.from({ length: count }, () => spawnLease({ expectedBytes: 0 }));
const weigh = (leases, conditions, policy) =>
  decideSpawn({ leases, now: NOW }, conditions, { ...CONFIG.guard, ...policy });

test.for([
  ['under the cap', [...spawns(2), jobLease()], machine(), 'silent', 'silent'],
  ['at the cap, with room', spawns(3), machine(), 'silent', 'refuse'],
  ['at the cap, with memory unknown', spawns(3), machine(null), 'warn', 'refuse'],
  ['at the cap, short of memory', spawns(3), machine({ availableBytes: GiB }), 'warn', 'refuse'],
  ['under the cap, with memory unknown', spawns(2), machine(null), 'silent', 'silent'],
  ['at the floor', [], machine({ availableBytes: 4 * GiB }), 'silent', 'silent'],
  ['under the floor', [], machine({ availableBytes: 4 * GiB - 1 }), 'warn', 'refuse'],
  ['under it by a reservation', [jobLease({ expectedBytes: 5 * GiB })], machine(), 'warn', 'refuse'],
  ['at the floor of a large machine', [], machine({ ramBytes: 64 * GiB, availableBytes: 4 * GiB }), 'silent', 'silent'],
  ['at the floor of a small machine', [], machine({ ramBytes: 8 * GiB, availableBytes: 2 * GiB }), 'silent', 'silent'],
  ['under that floor', [], machine({ ramBytes: 8 * GiB, availableBytes: 2 * GiB - 1 }), 'warn', 'refuse'],
  ['the first under YELLOW', [], machine({}, lit('YELLOW')), 'warn', 'silent'],
  ['the second under YELLOW', spawns(1), machine({}, lit('YELLOW')), 'warn', 'refuse'],
  ['under RED', [], machine({}, lit('RED')), 'warn', 'refuse'],
  ['with the monitor down', spawns(2), machine({}, { light: 'UNKNOWN' }), 'silent', 'silent'],
])('a spawn %s', ([, leases, conditions, whenWarning, whenBlocking]) => {
  expect(weigh(leases, conditions).outcome).toBe(whenWarning);
  expect(weigh(leases, conditions, { mode: 'block' }).outcome).toBe(whenBlocking);
});

test('a refusal gives the reasons, the figures, the host, what to do and the override', () => {
  const decision = weigh([...spawns(3), jobLease()], machine({}, lit('RED')), { minAvailable: 7.5 * GiB });
  expect(spawnRefusal(decision, { machine: 'air', elsewhere: 'Try studio.' })).toBe(
    'mac-pressure refused this subagent on air: the cap on subagents is reached, and memory is short, and the light is ' +
      'RED (memory is strained). Now: 3 subagents running (cap 3), 8.0 GiB available less 1.0 GiB reserved (floor 7.5 ' +
      'GiB), light RED. Use fewer agents: wait for one to finish, run them one at a time, or do this part yourself. ' +
      'The person can close idle sessions (mac-pressure sessions), or move the job to another machine. Try studio. Only the ' +
      'person may override this: guard.mode in config.yaml, or MAC_PRESSURE_OVERRIDE=1 when starting the client.',
  );
});

test('a warning and a refused command are worded too', () => {
  expect(weigh([], machine()).figures).toBe(
    '0 subagents running (cap 3), 8.0 GiB available (floor 4.0 GiB), light GREEN',
  );
  expect(spawnWarning(weigh(spawns(3), machine(null)), { machine: 'air' })).toMatch(
    /^mac-pressure advises against more subagents on air: .*memory not measured.*move the job to another machine\.$/,
  );
  expect(commandRefusal(machine({}, lit('RED')).verdict, { machine: 'air' }, true)).toMatch(
    /^mac-pressure refused this heavy command on air: the light is RED .*\. Run .* run -- COMMAND\. The person .*OVERRIDE/,
  );
});
