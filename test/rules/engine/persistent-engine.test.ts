import { existsSync, writeFileSync } from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PersistentEngine } from '../../../src/rules/engine/persistent-engine.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { homeAt } from '../../../src/store/home.ts';
import { rulesOf, ruleText, sampleAt } from '../../support/netdata.ts';
import { tempFolder } from '../../support/sandbox.ts';

const HELD = [
  ruleText('held', 'calc: $used ; warn: ($this > 85) OR (($status >= $WARNING) AND (($now - $seen) < 900))'),
  ruleText('seen', 'calc: ($used > 85) ? ($now) : ($this)'),
  ruleText('slow', 'lookup: min -20s ; crit: $this > 95'),
];

beforeEach(() => vi.useFakeTimers({ now: 1e12 }));
afterEach(() => vi.useRealTimers());

const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

/** Returns a function that feeds one level for some seconds, and gives the statuses of `held` and `slow`. */
function start(home, { rules = HELD, uptimeSeconds = 1e6 } = {}) {
  const engine = new PersistentEngine(rulesOf(...rules), 'linux', home.raisedAlerts, uptimeSeconds);
  return (used, seconds = 1) => {
    for (let n = 0; n < seconds; n++) {
      pass(1);
      engine.feed(sampleAt(Date.now(), { ram: { used } }));
    }
    const [held, , slow] = engine.report().alerts;
    return `${held.status} ${slow.status}`;
  };
}

const newHome = () => homeAt(tempFolder());
const FRESH = 'CLEAR UNINITIALIZED';

test('a restart keeps what is raised until its window has filled, and its hold runs on', () => {
  const home = newHome();
  expect(start(home)(99, 20)).toBe('WARNING CRITICAL');
  const feed = start(home);
  expect([feed(50, 19), feed(50), feed(50, 480)]).toEqual(['WARNING CRITICAL', 'WARNING CLEAR', 'WARNING CLEAR']);
  const again = start(home);
  expect([again(50), again(50, 398), again(50)]).toEqual(['WARNING UNINITIALIZED', 'WARNING CLEAR', 'CLEAR CLEAR']);
  expect(existsSync(home.raisedAlerts)).toBe(false);
});

test.for([
  ['5 minutes', () => pass(300), 'WARNING UNINITIALIZED'],
  ['a longer break', () => pass(301), FRESH],
  ['a clock that was set back', () => pass(-1), FRESH],
  ['a reboot', () => pass(60), FRESH, 59],
  ['a torn file', (home) => writeFileSync(home.raisedAlerts, '{"v":1}'), FRESH],
])('after %s', ([, meanwhile, expected, uptimeSeconds]) => {
  const home = newHome();
  start(home)(90);
  meanwhile(home);
  expect(start(home, { uptimeSeconds })(50)).toBe(expected);
});

test('a clock that was set back before the restart does not stretch the hold', () => {
  const home = newHome();
  const feed = start(home);
  feed(90);
  pass(-86_400);
  feed(50);
  expect(start(home)(50, 900)).toBe('CLEAR CLEAR');
});

test('an edited rule starts afresh', () => {
  const home = newHome();
  start(home)(90);
  expect(start(home, { rules: HELD.map((text) => text.replace('900', '901')) })(50)).toBe(FRESH);
});

test('a home that cannot be written does not stop the light', () => {
  const home = newHome();
  writeAtomically(home.state, '');
  expect(start(home)(90)).toBe('WARNING UNINITIALIZED');
});
