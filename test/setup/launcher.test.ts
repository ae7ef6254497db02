import { expect, test } from 'vitest';
import { lastingNodePath } from '../../src/setup/launcher.ts';

test.each([
  ['/opt/homebrew/Cellar/node@22/22.1.0/bin/node', '/opt/homebrew/opt/node@22/bin/node'],
  ['/usr/bin/node', '/usr/bin/node'],
])('%s is reached as %s', (execPath, lasting) => {
  expect(lastingNodePath(execPath, () => true)).toBe(lasting);
});
