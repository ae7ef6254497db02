import { expect, test } from 'vitest';
import { killGroup, terminateGroup } from '../../../src/process/end/group.ts';
import { lifeOf, readProcess } from '../../../src/process/identity.ts';
import { startProcess } from '../../support/sandbox.ts';
import { until } from '../../support/until.ts';

async function startGroup(prelude) {
  const leader = startProcess('sh', ['-c', `${prelude}; sleep 60 & echo $!; wait`], { detached: true });
  const { instanceId } = readProcess(Number(await until('its child', () => leader.output())));
  const ends = async () => {
    await until('its child to end', () => lifeOf(instanceId) === 'gone');
    return leader.exited;
  };
  return { leader, ends };
}

test('a group that is paused still gets to act on TERM', async () => {
  const { leader, ends } = await startGroup(`trap 'wait; exit 5' TERM`);
  leader.kill('SIGSTOP');
  await terminateGroup(leader.pid, 20_000);
  expect(await ends()).toEqual([5, null]);
});

test('one that ignores TERM is killed after the grace, and one that is gone is no error', async () => {
  const { leader, ends } = await startGroup(`trap '' TERM`);
  await terminateGroup(leader.pid, 100);
  expect(await ends()).toEqual([null, 'SIGKILL']);
  killGroup(leader.pid);
});
