import { expect, test } from 'vitest';
import { isInsideJob } from '../../../src/admission/job/marker.ts';
import { transact } from '../../../src/admission/ledger.ts';
import { ownInstanceId, readProcess } from '../../../src/process/identity.ts';
import { sandbox } from '../../support/sandbox.ts';
import { jobLease } from '../builders.ts';

test('a process is inside a job by its marker or its ancestry, while that job is admitted', async () => {
  const { home } = sandbox();
  const isInside = async (leases, MAC_PRESSURE_RUN) => {
    await transact(home, (ledger) => Object.assign(ledger, { leases }));
    return isInsideJob(home, { MAC_PRESSURE_RUN });
  };
  const [job, other] = [jobLease({ holder: ownInstanceId() }), jobLease({ holder: ownInstanceId() })];
  expect(await isInside([other, job], `outer:${job.id}`)).toBe(true);
  expect(await isInside([other], job.id)).toBe(false);
  expect(await isInside([{ ...job, state: 'waiting' }], job.id)).toBe(false);
  expect(await isInside([other, { ...job, holder: readProcess(process.ppid).instanceId }])).toBe(true);
});

test('where the ancestors are hidden, the marker of any job still counts', async () => {
  const { home } = sandbox();
  const leases = [jobLease({ holder: ownInstanceId() }), jobLease({ holder: ownInstanceId() })];
  await transact(home, (ledger) => Object.assign(ledger, { leases }));
  const hidden = {
    readAncestors() {
      throw new Error('not permitted');
    },
  };
  expect(isInsideJob(home, { MAC_PRESSURE_RUN: leases[1].id }, hidden)).toBe(true);
  expect(isInsideJob(home, {}, hidden)).toBe(false);
});
