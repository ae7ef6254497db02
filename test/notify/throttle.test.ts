import { expect, test } from 'vitest';
import { askPerson } from '../../src/core/fix.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/core/units.ts';
import { Throttle, throttleSchema } from '../../src/notify/throttle.ts';
import { messageFor } from '../../src/notify/wording.ts';
import { closeSessions } from '../../src/verdict/fixes.ts';
import { lit, reasonWith } from '../support/lit-verdicts.ts';
import { playPhases, START } from '../support/ticks.ts';

const GREEN = {};
const RED = lit('RED');
const UNKNOWN = { light: 'UNKNOWN', fault: { cause: 'Netdata does not answer', mend: 'mac-pressure doctor' } };
const repeat = (count, phases) => Array.from({ length: count }, () => phases).flat();

function messages(phases, { throttle = new Throttle(), from = START } = {}) {
  const sent = [];
  const onTick = ({ verdict }) => {
    const news = throttle.next(verdict, verdict.at, MINUTE_MS);
    if (news) sent.push({ second: (verdict.at - from) / 1000, ...messageFor(news, verdict) });
  };
  playPhases(onTick, phases, from);
  return sent;
}
const heard = (...args) => messages(...args).map(({ second, title }) => `${second} ${title.slice(14)}`);

test('RED is told at once with its culprit and fix, and recovery once GREEN has held', () => {
  const [red, ...rest] = messages([
    [10_000, GREEN],
    [HOUR_MS, RED],
    [HOUR_MS, GREEN],
  ]);
  expect(red).toEqual({
    second: 10,
    title: 'mac-pressure: RED (memory)',
    body: '14 vitest workers: 9.8 GiB\nFix: Kill them\nRun: mac-pressure --kill c7f3a91\nRAM is 91% used',
  });
  expect(rest).toMatchObject([{ second: 3670, title: 'mac-pressure: GREEN again' }]);
});

test('RED waits a moment for its culprit, and without one gives the general fix', () => {
  const bare = lit('RED', { culprits: [], reason: { advice: 'Close idle sessions' } });
  expect(
    messages([
      [4000, bare],
      [MINUTE_MS, RED],
    ]),
  ).toMatchObject([{ second: 4, body: expect.stringMatching(/^14 vitest workers/) }]);
  expect(messages([[MINUTE_MS, bare]])).toMatchObject([
    { second: 6, body: 'RAM is 91% used\nFix: Close idle sessions' },
  ]);
});

test.each(['close-session', 'change-setting', 'stop-container', 'read-logs', 'remove-file', 'free-disk', 'ask-person'])(
  'YELLOW with %s needs a person',
  (action) => expect(heard([[HOUR_MS, lit('YELLOW', { action })]])).toEqual(['0 YELLOW (memory)']),
);

test.each([
  ['wait', lit('YELLOW', { action: 'wait' })],
  ['reduce-fanout', lit('YELLOW', { action: 'reduce-fanout' })],
  ['recovering', lit('YELLOW', { culprits: [], reason: { recovering: true } })],
  ['off', { ...UNKNOWN, off: true }],
])('%s is never told, nor is its end', (_, fields) => {
  expect(
    heard([
      [HOUR_MS, fields],
      [HOUR_MS, GREEN],
    ]),
  ).toEqual([]);
});

test.each([
  ['kill', {}],
  ['remove-file', { owner: { pid: 3, ended: false } }],
])('a YELLOW that an agent can fix with %s is told only when none has', (action, culprit) => {
  expect(heard([[HOUR_MS, lit('YELLOW', { action, culprit })]])).toEqual(['900 YELLOW (memory)']);
});

test("a user's own rule, which has no culprit, is told", () => {
  expect(heard([[MINUTE_MS, lit('YELLOW', { culprits: [], reason: { resource: 'other' } })]])).toEqual([
    '16 YELLOW (your rule)',
  ]);
});

test.each([
  ['GREEN', GREEN],
  ['YELLOW', lit('YELLOW', { action: 'ask-person' })],
  ['UNKNOWN', UNKNOWN],
])('flapping between RED and %s is one message', (_, other) => {
  expect(
    heard(
      repeat(200, [
        [20_000, RED],
        [40_000, other],
      ]),
    ),
  ).toEqual(['0 RED (memory)']);
});

test('flapping is one message though each round is a new group', () => {
  const rounds = Array.from({ length: 50 }, (_, n) => [
    [10_000, lit('RED', { culprit: { id: `c${n}` } })],
    [10_000, GREEN],
  ]);
  expect(heard(rounds.flat())).toEqual(['0 RED (memory)']);
});

test('slow flapping takes back the all-clear once, then waits for a long calm', () => {
  const phases = [
    ...repeat(20, [
      [MINUTE_MS, RED],
      [4 * MINUTE_MS, GREEN],
    ]),
    [2 * HOUR_MS, GREEN],
  ];
  expect(heard(phases)).toEqual(['0 RED (memory)', '120 GREEN again', '300 RED (memory)', '7560 GREEN again']);
  expect(messages(phases)[2].body).toContain('no all-clear until 30 min of GREEN');
});

test('a RED after a YELLOW, of another resource, or with another sort of culprit is never swallowed', () => {
  const yellow = lit('YELLOW', { action: 'close-session' });
  const search = lit('RED', { culprit: { processes: [{ name: 'ugrep' }] } });
  const both = {
    ...search,
    reasons: [...search.reasons, reasonWith({ light: 'RED', alert: 'disk', resource: 'disk' })],
  };
  const phases = [yellow, RED, yellow, search, both].map((fields) => [10_000, fields]);
  expect(heard(phases)).toEqual(['0 YELLOW (memory)', '10 RED (memory)', '30 RED (memory)', '46 RED (disk)']);
});

test('the same RED is told again after half an hour of YELLOW', () => {
  const phases = [
    [MINUTE_MS, RED],
    [31 * MINUTE_MS, lit('YELLOW', { action: 'wait' })],
    [MINUTE_MS, RED],
  ];
  expect(heard(phases)).toEqual(['0 RED (memory)', '1920 RED (memory)']);
});

test('only a lasting UNKNOWN is told, with its cause and mend', () => {
  expect(
    heard([
      [58_000, UNKNOWN],
      [HOUR_MS, GREEN],
    ]),
  ).toEqual([]);
  expect(messages([[HOUR_MS, UNKNOWN]])).toEqual([
    {
      second: 60,
      title: 'mac-pressure: UNKNOWN',
      body: 'The light cannot be trusted: Netdata does not answer\nMend: mac-pressure doctor',
    },
  ]);
});

test('after a restart it neither repeats itself nor forgets the recovery, but a day later RED is news', () => {
  const first = new Throttle();
  messages([[MINUTE_MS, RED]], { throttle: first });
  const restarted = (afterMs) => ({
    throttle: new Throttle(JSON.parse(JSON.stringify(first.save()))),
    from: START + afterMs,
  });
  expect(
    heard(
      [
        [MINUTE_MS, RED],
        [HOUR_MS, GREEN],
      ],
      restarted(2 * MINUTE_MS),
    ),
  ).toEqual(['120 GREEN again']);
  expect(heard([[MINUTE_MS, RED]], restarted(DAY_MS))).toEqual(['0 RED (memory)']);
  expect(heard([[MINUTE_MS, RED]], { throttle: new Throttle(throttleSchema.safeParse({ topics: 7 }).data) })).toEqual([
    '0 RED (memory)',
  ]);
});

test('a clock set back does not hold up the recovery', () => {
  const throttle = new Throttle();
  messages(
    [
      [MINUTE_MS, RED],
      [10_000, GREEN],
    ],
    { throttle },
  );
  expect(heard([[HOUR_MS, GREEN]], { throttle, from: START - DAY_MS })).toEqual(['60 GREEN again']);
});

test.each([
  [askPerson('close tabs'), 'close tabs'],
  [closeSessions([]), 'close the session, which can be resumed'],
  [{ action: 'kill', text: 'end it' }, 'end it'],
])('%j is said to the person in their own words', (fix, said) => {
  const [{ body }] = messages([[2000, lit('RED', { culprit: { fix } })]]);
  expect(body.split('\n')[1]).toBe(`Fix: ${said}`);
});

test('a played trace says so', () => {
  expect(heard([[2000, { ...RED, source: 'trace' }]])).toEqual(['0 RED (memory) [trace]']);
});

test('a YELLOW that was only waited for is not told as it clears, but is if it stays without a culprit', () => {
  const building = [HOUR_MS, lit('YELLOW', { culprit: { fix: { action: 'wait', text: 'let it finish' } } })];
  const bare = lit('YELLOW', { culprits: [] });
  expect(heard([building, [30_000, bare], [HOUR_MS, GREEN]])).toEqual([]);
  expect(heard([building, [2 * MINUTE_MS, bare]])).toHaveLength(1);
});
