import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

/** What `start` is run with, by a Node that refuses this flag. */
async function flagsUnderNodeWithout(flag) {
  const box = sandbox();
  const node = join(box.userHome, 'node');
  writeFileSync(node, `#!/bin/sh\ncase " $* " in *" ${flag} "*) exit 9 ;; esac\necho "$*"\n`, { mode: 0o755 });
  const { stdout } = await box.run(['start'], { env: { MAC_PRESSURE_NODE: node } });
  return stdout.split(' ').filter((word) => word.startsWith('--'));
}

test('the monitor runs without the optimiser', async () => {
  expect(await flagsUnderNodeWithout('--another')).toContain('--max-opt=1');
});

test('a Node that has dropped one of the V8 flags still starts it', async () => {
  expect(await flagsUnderNodeWithout('--always-sparkplug')).toEqual(['--max-semi-space-size=1']);
});
