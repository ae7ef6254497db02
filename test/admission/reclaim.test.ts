import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reclaim } from '../../src/admission/reclaim.ts';
import { formatInstanceId, parseInstanceId } from '../../src/process/facts.ts';
import { livesOf, ownInstanceId, readProcess } from '../../src/process/identity.ts';
import { startProcess, tempFolder } from '../support/sandbox.ts';
import { jobLease, NOW, spawnLease } from './builders.ts';

const own = parseInstanceId(ownInstanceId());
const HOLDERS = {
  alive: ownInstanceId(),
  gone: formatInstanceId({ ...own, stamp: 1 }),
  unseen: formatInstanceId({ ...own, pidNamespace: 'other' }),
};
const isKept = (lease) => reclaim([{ ...lease, holder: HOLDERS[lease.holder] }], NOW).length === 1;
const agent = (since) => ({ kind: 'agent', holder: 'alive', since, settleMs: 20_000 });

test.for([
  ['a silent job whose holder lives', jobLease({ holder: 'alive', seenAt: 0 }), true],
  ['a job whose holder died', jobLease({ holder: 'gone' }), false],
  ['a job in another namespace that beats', jobLease({ holder: 'unseen', seenAt: NOW - 59_999 }), true],
  ['a job in another namespace that is silent', jobLease({ holder: 'unseen', seenAt: NOW - 60_000 }), false],
  ['a job without a holder that is silent', jobLease({ seenAt: NOW - 60_000 }), false],
  ['a spawn whose client died', spawnLease({ holder: 'gone' }), false],
  ['a spawn whose client is not known', spawnLease({ seenAt: NOW - 19_999 }), true],
  ['a spawn that never started', spawnLease({ holder: 'alive', seenAt: NOW - 20_000 }), false],
  ['a spawn from before the clock was set back', spawnLease({ holder: 'alive', seenAt: NOW + 20_000 }), false],
  ['an agent that is starting', agent(NOW - 19_999), true],
  ['an agent that has settled', agent(NOW - 20_000), false],
])('%s', ([, lease, kept]) => {
  expect(isKept(lease)).toBe(kept);
});

test('a subagent lives while its transcript grows', () => {
  const transcript = join(tempFolder(), 'agent.jsonl');
  const silent = spawnLease({ state: 'running', seenAt: 0, transcript });
  expect(isKept(silent)).toBe(false);
  writeFileSync(transcript, '');
  utimesSync(transcript, new Date(NOW), new Date(NOW - 19_000));
  expect(isKept(silent)).toBe(true);
  expect(isKept({ ...silent, state: 'starting' })).toBe(false);
  utimesSync(transcript, new Date(NOW), new Date(NOW - 21_000));
  expect(isKept(silent)).toBe(false);
});

test('a holder is its PID and its start time', async () => {
  const holder = startProcess('sleep', ['60']);
  const { instanceId } = readProcess(holder.pid);
  const changed = (fields) => formatInstanceId({ ...parseInstanceId(instanceId), ...fields });
  const instanceIds = [
    ownInstanceId(),
    instanceId,
    changed({ stamp: 1 }),
    changed({ pidNamespace: 'other' }),
    changed({ pidNamespace: 'other', boot: 'earlier' }),
    'nonsense',
  ];
  expect(livesOf(instanceIds)).toEqual(['alive', 'alive', 'gone', 'unseen', 'gone', 'gone']);
  holder.kill('SIGKILL');
  await holder.exited;
  expect(reclaim([jobLease({ holder: instanceId })], NOW)).toEqual([]);
});
