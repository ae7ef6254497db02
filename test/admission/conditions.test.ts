import { expect, test } from 'vitest';
import { admitAgent } from '../../src/admission/admit-agent.ts';
import { readConditions } from '../../src/admission/conditions.ts';
import { readLeases } from '../../src/admission/ledger.ts';
import { GiB, MiB } from '../../src/core/units.ts';
import { ownInstanceId } from '../../src/process/identity.ts';
import { sandbox } from '../support/sandbox.ts';
import { until } from '../support/until.ts';
import { CONFIG, lit, roomWith } from './builders.ts';

const [live, published] = [roomWith({ cores: 1 }), roomWith({ cores: 2 })];

function forbidden() {
  throw new Error('not permitted');
}

test.for([
  ['the monitor is down', undefined, () => live, live],
  ['the monitor is up', { room: published }, () => live, live],
  ['a trace plays', { room: published, source: 'trace' }, () => live, published],
  ['a trace has no memory', { source: 'trace' }, () => live, live],
  ['a trace has ended', { room: published, source: 'trace', expiresAt: 1 }, () => live, live],
  ['measuring is forbidden', { room: published }, forbidden, published],
  ['nothing can measure', undefined, forbidden, undefined],
])('the room when %s', ([, verdict, measure, room]) => {
  const box = sandbox();
  if (verdict) box.publish(verdict);
  expect(readConditions(box.home, measure).room).toEqual(room);
});

test('supervised agents come back one at a time, through the gate', async () => {
  const box = sandbox();
  const play = (room, verdict) => box.publish({ source: 'trace', room: roomWith(room), ...verdict });
  play({}, lit('RED'));
  expect(await admitAgent(box.home, CONFIG, 'a')).toBe('the light is RED (memory is strained)');
  play({ load1: 9 }, lit('YELLOW', 'cpu'));
  expect(await admitAgent(box.home, CONFIG, 'a')).toContain('load is 9.0');
  play({ availableBytes: GiB });
  expect(await admitAgent(box.home, CONFIG, 'a')).toContain('would remain');
  expect(readLeases(box.home)).toEqual([]);

  play();
  expect(await admitAgent(box.home, { run: { ...CONFIG.run, agentSettle: 1 } }, 'a')).toBeUndefined();
  await until('the first to settle', async () => (await admitAgent(box.home, CONFIG, 'b$')) === undefined);
  expect(await admitAgent(box.home, CONFIG, 'c')).toBe('b_ is still starting');
  expect(readLeases(box.home)).toMatchObject([
    { state: 'starting', holder: ownInstanceId(), expectedBytes: 512 * MiB },
  ]);
});
