import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { Publisher } from '../../src/monitor/publisher.ts';
import { offVerdict } from '../../src/store/light/read-verdict.ts';
import { lit } from '../support/lit-verdicts.ts';
import { sandbox, verdictWith } from '../support/sandbox.ts';

const T = 1_800_000_000_000;

function publisherIn(home) {
  const publisher = new Publisher(home, () => {});
  onTestFinished(() => publisher.close());
  return (ms, fields = {}) => {
    publisher.publish(verdictWith({ ...fields, at: T + ms, expiresAt: T + ms + 30_000 }));
    return JSON.parse(readFileSync(home.verdict, 'utf8'));
  };
}

test('writes both files, for any user who is let into the folder, and nothing else there', () => {
  const { home } = sandbox();
  const publish = publisherIn(home);
  expect(publish(500)).toMatchObject({ light: 'GREEN', change: 1_800_000_000, hostname: hostname() });
  expect(readFileSync(home.light, 'utf8')).toBe('GREEN 1800000000 1800000030 1800000000\n');
  expect(readdirSync(home.published)).toEqual(['light', 'verdict.json']);
  const modes = [home.root, home.published, home.verdict, home.light].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o755, 0o644, 0o644]);
  publish(600, offVerdict(T));
  expect(readFileSync(home.light, 'utf8')).toBe('OFF 1800000000 1800000030 1800000001\n');
});

test('refreshes an unchanged verdict every fourth tick, and at once after the clock was set back', () => {
  const publish = publisherIn(sandbox().home);
  const ages = [0, 2000, 4000, 6000, 8000, 10_000, 3000].map((ms) => publish(ms).at - T);
  expect(ages).toEqual([0, 0, 0, 0, 8000, 8000, 3000]);
});

test('renews the times of the light in place, and replaces it for news, or if it is gone or not its own', () => {
  const { home } = sandbox();
  const publish = publisherIn(home);
  const lightAfter = (ms, fields) => {
    publish(ms, fields);
    return { line: readFileSync(home.light, 'utf8'), inode: statSync(home.light).ino };
  };
  const { inode } = lightAfter(0, {});
  expect(lightAfter(8000, {})).toEqual({ line: 'GREEN 1800000008 1800000038 1800000000\n', inode });
  expect(lightAfter(10_000, lit('RED')).inode).not.toBe(inode);
  rmSync(home.light);
  expect(lightAfter(18_000, lit('RED')).line).toBe('RED 1800000018 1800000048 1800000010\n');
  writeFileSync(home.light, 'x'.repeat(100));
  expect(lightAfter(26_000, lit('RED')).line).toBe('RED 1800000026 1800000056 1800000010\n');
});

test.each([
  ['the light', lit('RED'), true],
  ['an alert', lit('YELLOW', { reason: { alert: 'mac_pressure_swap_in' } }), true],
  ['recovery', lit('YELLOW', { reason: { recovering: true } }), true],
  ['a culprit', lit('YELLOW', { culprit: { id: 'c2' } }), true],
  ['a fix', lit('YELLOW', { action: 'wait' }), true],
  ["a group's members", lit('YELLOW', { culprit: { processes: [] } }), false],
  ['a notice', { ...lit('YELLOW'), notices: ['broken'] }, false],
  ['a silence', { ...lit('YELLOW'), silenced: { snoozed: [], kept: [] } }, false],
  ['what is blind', { ...lit('YELLOW'), blind: ['docker'] }, false],
])('publishes a change of %s at once', (_, fields, isNews) => {
  const publish = publisherIn(sandbox().home);
  const before = publish(0, lit('YELLOW'));
  const after = publish(1, fields);
  expect([after.at - T, after.change - before.change]).toEqual([1, Number(isNews)]);
});

test('a reading that moves is no change', () => {
  const publish = publisherIn(sandbox().home);
  const down = (cause) => ({ light: 'UNKNOWN', fault: { cause, mend: 'wait' } });
  const { change } = publish(0, lit('YELLOW'));
  expect(publish(8000, lit('YELLOW', { culprit: { text: '9.9 GiB' }, reason: { text: '94%' } })).change).toBe(change);
  expect(publish(9000, down('silent for 99 s')).change).toBe(publish(20_000, down('silent for 2 min')).change);
});

test('a change number never comes back: after a restart, a clock set back, or a deleted home', () => {
  const { home } = sandbox();
  const changes = [publisherIn(home)(0), publisherIn(home)(0), publisherIn(home)(-3_600_000)];
  rmSync(home.root, { recursive: true });
  changes.push(publisherIn(home)(5000));
  expect(changes.map(({ change }) => change - T / 1000)).toEqual([0, 1, 2, 5]);
});

test('a deleted verdict is written again at the next turn', () => {
  const { home } = sandbox();
  const publish = publisherIn(home);
  publish(0);
  rmSync(home.root, { recursive: true });
  expect(publish(1).at).toBe(T + 1);
});

test('a monitor that stops while UNKNOWN keeps the last light that was known', () => {
  const { home } = sandbox();
  const publisher = new Publisher(home, () => {});
  publisher.publish(verdictWith({ light: 'UNKNOWN', lastLight: 'RED' }));
  publisher.close({ cause: 'stopped', mend: 'start' });
  expect(JSON.parse(readFileSync(home.verdict, 'utf8'))).toMatchObject({
    fault: { cause: 'stopped' },
    lastLight: 'RED',
  });
});
