import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startSentinel } from '../../src/notify/sentinel.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { needs } from '../support/needs.ts';
import { tempFolder } from '../support/sandbox.ts';
import { standInNotifier } from '../support/stand-in-notifier.ts';
import { until } from '../support/until.ts';

function post(context, patienceSeconds, command) {
  needs(context, existsSync('/bin/bash'), 'bash');
  const notifier = standInNotifier();
  const markPath = join(notifier.folder, 'mark');
  const text = ["it's $HOME", 'a\n`b`'];
  const sentinel = startSentinel({ command: command ?? [notifier.path, ...text], markPath, patienceSeconds });
  onTestFinished(() => sentinel.disarm());
  return { sentinel, notifier, markPath, text };
}

test('speaks once when the beats stop, and is then gone', async (context) => {
  const { sentinel, notifier, markPath, text } = post(context, 1);
  sentinel.send('beat');
  await until('the sentinel to end', () => !sentinel.isArmed);
  expect(notifier.calls()).toEqual([text]);
  expect(existsSync(markPath)).toBe(true);
});

test('says nothing while the beats come, or when dismissed', async (context) => {
  const { sentinel, notifier, markPath } = post(context, 2);
  for (let beat = 0; beat < 25; beat++) await sleep(200, sentinel.send('beat'));
  expect(sentinel.isArmed).toBe(true);
  await sentinel.disarm();
  expect([notifier.calls(), existsSync(markPath)]).toEqual([[], false]);
});

test('does not linger behind a notifier that is missing, or that hangs', async (context) => {
  // The shell times the notifier with `sleep`, and this one ends sooner.
  const tools = tempFolder();
  writeAtomically(join(tools, 'sleep'), '#!/bin/sh\nexec /bin/sleep 1\n', 0o700);
  vi.stubEnv('PATH', `${tools}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const posted = [['/no/such/notifier'], ['/bin/sleep', '600']].map((command) => post(context, 1, command));
  await until('the sentinels to end', () => posted.every(({ sentinel }) => !sentinel.isArmed));
  expect(posted.map(({ markPath }) => existsSync(markPath))).toEqual([true, true]);
});
