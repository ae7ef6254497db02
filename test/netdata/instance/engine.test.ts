import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PrivateNetdata } from '../../../src/netdata/instance/engine.ts';
import { homeAt } from '../../../src/store/home.ts';
import { RAM_RULE, rulesOf, sampleAt } from '../../support/netdata.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const pass = (ms) => vi.advanceTimersByTimeAsync(ms);

/** Each life of a stand-in Netdata is kept in `lives`, where the test can change what it says. */
function engineWith(born = {}) {
  const lives = [];
  const launch = (instance, onExit) => {
    const life = {
      status: 'CLEAR',
      plugin: true,
      canReload: true,
      asked: 0,
      sent: 0,
      reloads: 0,
      instance,
      onExit,
      ...born,
    };
    const ask = async () => {
      life.asked++;
      if (life.end || life.isStuck) throw new Error(life.end ?? 'silent');
      const now = Date.now() / 1000;
      return { last_entry: now, alarms: { 'mac_pressure.ram.ram': { status: life.status, last_updated: now } } };
    };
    lives.push(life);
    return Object.assign(life, {
      ask,
      send: () => life.sent++,
      hasPlugin: () => life.plugin,
      reloadRules: () => ++life.reloads && life.canReload,
      stop: async (cause) => (life.end ??= cause),
    });
  };
  const onChange = vi.fn();
  const options = { home: homeAt('/home'), os: 'linux', rules: rulesOf(RAM_RULE), fleet: {}, onChange };
  const engine = new PrivateNetdata(options, { binary: 'netdata' }, launch);
  const feed = (used) => engine.feed(sampleAt(Date.now(), { ram: { used } }), used > 85);
  const says = () => engine.notices()[0]?.split('. ')[0] ?? engine.alerts()[0]?.status;
  feed(50);
  return { engine, lives, feed, says, onChange };
}

async function asksIn(ms, life) {
  const before = life.asked;
  await pass(ms);
  return life.asked - before;
}

test('asks seldom while calm, more often while lit, and tells of each change once', async () => {
  const {
    lives: [life],
    feed,
    says,
    onChange,
  } = engineWith();
  expect(says()).toBeUndefined();
  expect([await asksIn(1000, life), says()]).toEqual([1, 'CLEAR']);
  feed(51);
  expect(await asksIn(16_000, life)).toBe(2);
  feed(90);
  expect([await asksIn(500, life), says()]).toEqual([1, 'CLEAR']);
  life.status = 'WARNING';
  expect([await asksIn(2000, life), says()]).toEqual([1, 'WARNING']);
  feed(50);
  expect(await asksIn(4500, life)).toBe(3);
  expect(onChange).toHaveBeenCalledTimes(2);
});

test('a Netdata that is slow to start is a notice only after 10 s', async () => {
  const { says } = engineWith({ isStuck: true });
  await pass(9900);
  expect(says()).toBeUndefined();
  await pass(600);
  expect(says()).toBe('silent');
});

test('repeats a sample for 30 s, and no longer', async () => {
  const { lives } = engineWith();
  await pass(60_000);
  expect(lives[0].sent).toBe(11);
});

test('a death is a notice at once, and Netdata is started again', async () => {
  const { engine, lives, says } = engineWith();
  await pass(1000);
  lives[0].end = 'Netdata has died';
  lives[0].onExit();
  await pass(0);
  expect([says(), lives.length]).toEqual(['Netdata has died', 2]);
  expect([engine.alerts(), engine.notices()[0]]).toEqual([[], expect.stringContaining('netdata/log/error.log')]);
  await pass(1000);
  expect(says()).toBe('CLEAR');
});

test.for([
  [{ isStuck: true }, 22_000],
  [{ plugin: false }, 6000],
])('replaces a Netdata with %o', async ([trouble, ms]) => {
  const { lives, feed } = engineWith();
  await pass(1000);
  Object.assign(lives[0], trouble);
  feed(50);
  await pass(ms - 4000);
  expect(lives).toHaveLength(1);
  await pass(4000);
  expect(lives.map(({ end }) => end)).toEqual([expect.any(String), undefined]);
});

test('a Netdata that never starts stays a notice, and is tried ever more slowly', async () => {
  const { says, lives } = engineWith({ end: 'No' });
  await pass(20_000);
  expect([says(), lives.length]).toEqual(['No', 5]);
});

test('reloads only rules that changed, and restarts when it cannot or the fleet changed', async () => {
  const { engine, lives } = engineWith();
  const withBar = (bar) => engine.setRules(rulesOf(RAM_RULE.replace('85', bar)));
  await pass(1000);
  withBar('85.0');
  engine.setFleet({});
  withBar('40');
  expect(engine.alerts()).toEqual([]);
  await pass(1000);
  expect([lives.length, lives[0].reloads, engine.notices()]).toEqual([1, 1, []]);
  lives[0].canReload = false;
  withBar('99');
  await pass(1000);
  engine.setFleet({ name: 'studio' });
  await pass(1000);
  expect([lives.length, lives[2].instance.fleet]).toEqual([3, { name: 'studio' }]);
});

test('nothing runs after a stop, even in the middle of a restart', async () => {
  const { engine, lives, feed } = engineWith();
  engine.setFleet({ name: 'a' });
  await engine.stop();
  engine.setFleet({ name: 'b' });
  engine.setRules(rulesOf(''));
  feed(99);
  expect([lives.length, lives[0].sent, vi.getTimerCount()]).toEqual([1, 1, 0]);
});
