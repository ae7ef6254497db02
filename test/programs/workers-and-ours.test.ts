import { expect, test } from 'vitest';
import { classify } from '../../src/programs/classify.ts';

const classified = (line) => classify({ executable: '/usr/bin/node', argv: line.split(' ') });

test.each([
  ['node (vitest 3)', true],
  ['node /a/node_modules/tinypool/dist/entry/process.js', true],
  ['node /a/node_modules/vitest/dist/workers/forks.js', true],
  ['node /a/node_modules/jest-worker/build/workers/processChild.js', true],
  ['node /a/node_modules/mocha/lib/nodejs/worker.js', true],
  ['node /a/node_modules/playwright/lib/common/process.js', true],
  ['node (vitest)', undefined],
  ['node /a/node_modules/.bin/jest', undefined],
  ['node /a/src/common/process.js', undefined],
])('whether `%s` is a worker: %s', (line, isWorker) => {
  expect(classified(line).isWorker).toBe(isWorker);
});

test.each([
  ['node /x/hooks/../dist/warning.cjs claude', 'mac-pressure'],
  ['node /x/dist/run-watcher.cjs', 'mac-pressure'],
  ['node /x/bin/../dist/main.js record', 'mac-pressure'],
  ['node /x/bin/../dist/main.js batch jobs.yaml', undefined],
  ['node /srv/shop/dist/hook.cjs', undefined],
])('`%s` is an ordinary process of the tool %s', (line, tool) => {
  expect(classified(line)).toEqual({ kind: 'other', tool });
});
