import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readLeases, transact } from '../../../src/admission/ledger.ts';
import { ownInstanceId } from '../../../src/process/identity.ts';
import { QueueStep } from '../../../src/protect/queue/queue-step.ts';
import { sandbox, verdictWith } from '../../support/sandbox.ts';
import { commandLease } from './builders.ts';

test('it rests between looks while a command has a lease, and gives the leases up when it is closed', async () => {
  const { home } = sandbox();
  const lease = commandLease({ state: 'waiting', holder: ownInstanceId(), seenAt: Date.now() });
  await transact(home, (ledger) => ledger.leases.push(lease));
  const faults = [];
  let looks = 0;
  const look = async () => {
    looks++;
    return [];
  };
  const step = new QueueStep({ home, isOn: () => true, look, onFault: (error) => faults.push(error) });
  onTestFinished(() => step.close());

  const startedMs = performance.now();
  step.onTick({ verdict: verdictWith() });
  await vi.waitUntil(() => looks >= 2, { timeout: 10_000 });
  await sleep(300);
  expect(looks).toBeLessThan(3 + (performance.now() - startedMs) / 100);

  step.close();
  await vi.waitUntil(() => readLeases(home).length === 0, { timeout: 10_000 });
  expect(faults).toEqual([]);
});
