import { expect, test } from 'vitest';
import { startMarksOf } from '../../src/programs/plain-start.ts';

test.for([
  [['node', 'a.js'], { _: '/usr/bin/node' }, true],
  [['node', '/x/.bin/jest'], { _: '.bin/jest' }, true],
  [['npm exec jest'], { _: '/usr/bin/npx' }, true],
  [['node', 'worker.js'], { _: '/usr/bin/nice', NODE_CHANNEL_FD: '3' }, true],
  [['node', 'worker.js'], { _: '/usr/bin/nohup', NODE_CHANNEL_FD: '3' }, false],
  [['node', 'a.js'], { _: '/usr/bin/npm' }, false],
  [['node', 'a.js', 'env'], { _: '/usr/bin/env' }, false],
  [['node', ''], {}, false],
])('%o with %o was started plainly: %s', ([argv, variables, expected]) => {
  expect(!!startMarksOf({ argv, variables }, { isOwnWord: true }).isPlain).toBe(expected);
});
