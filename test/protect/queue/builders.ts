import { GiB } from '../../../src/core/units.ts';
import { jobLease } from '../../admission/builders.ts';

export const instance = (pid) => `boot-ns-${pid}-${pid}`;

/** The lease of a command of session 10, whose hook had the PID 100. */
export const commandLease = (fields = {}, command = {}) =>
  jobLease({
    expectedBytes: 4 * GiB,
    ...fields,
    command: {
      session: { pid: 10 },
      hook: instance(100),
      call: 'call',
      estimate: { key: 'key', bytes: 4 * GiB, isGuess: true, usualBytes: 4 * GiB },
      ...command,
    },
  });
