import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { noteWhatIsOff } from '../../src/hooks/switched-off.ts';
import { readConfig } from '../../src/store/config/load.ts';
import { sandbox } from '../support/sandbox.ts';

test.for([
  ['hosts: { elsewhere: { batch: { maxJobs: 2 } } }', true],
  ['hosts: { elsewhere: { continuity: { enabled: true } } }', false],
  ['Ho_sts: { elsewhere: { Conti-nuity: { enabled: true } } }', false],
])('with %s, continuity is known to be off under any machine name: %s', async ([text, isOff]) => {
  const { home, writeConfig } = sandbox();
  writeConfig(text);
  const reading = await readConfig(home);
  await noteWhatIsOff(home, async () => reading);
  expect([reading.faults, existsSync(home.continuityOff)]).toEqual([[], isOff]);
});
