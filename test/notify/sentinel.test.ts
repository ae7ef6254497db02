import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Sentinel } from '../../src/notify/sentinel.ts';
import { needs } from '../support/needs.ts';
import { fakeNotifier } from '../support/ticks.ts';
import { until } from '../support/until.ts';

function post(context, patienceSeconds, command) {
  needs(context, existsSync('/bin/bash'), 'bash');
  const notifier = fakeNotifier();
  const markPath = join(notifier.folder, 'mark');
  const text = ["it's $HOME", 'a\n`b`'];
  const sentinel = new Sentinel({ command: command ?? [notifier.path, ...text], markPath, patienceSeconds });
  onTestFinished(() => sentinel.dismiss());
  return { sentinel, notifier, markPath, text };
}

test('speaks once when the beats stop, and is then gone', async (context) => {
  const { sentinel, notifier, markPath, text } = post(context, 1);
  sentinel.beat();
  await until('the sentinel to end', () => !sentinel.isRunning);
  expect(notifier.calls()).toEqual([text]);
  expect(existsSync(markPath)).toBe(true);
});

test('says nothing while the beats come, or when dismissed', async (context) => {
  const { sentinel, notifier, markPath } = post(context, 2);
  for (let beat = 0; beat < 25; beat++) await sleep(200, sentinel.beat());
  expect(sentinel.isRunning).toBe(true);
  sentinel.dismiss();
  await until('the sentinel to end', () => !sentinel.isRunning);
  expect([notifier.calls(), existsSync(markPath)]).toEqual([[], false]);
});

test.for([[['/no/such/notifier']], [['sleep', '600']]])('does not linger behind %j', async ([command], context) => {
  const { sentinel, markPath } = post(context, 1, command);
  await until('the sentinel to end', () => !sentinel.isRunning);
  expect(existsSync(markPath)).toBe(true);
});
