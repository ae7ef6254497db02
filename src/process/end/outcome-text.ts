import type { Outcome } from './terminate.ts';

/** Each follows a process's name. */
export const OUTCOME_TEXT: Record<Outcome, string> = {
  terminated: 'ended on TERM',
  killed: 'ignored TERM, ended by KILL',
  survived: 'still there after KILL: stuck in the kernel, often on a disk or a network mount',
  'would-end': 'would be ended',
  gone: 'already gone',
  reused: 'already gone; the PID now belongs to another process, which was left alone',
  changed: 'left alone: no longer the program that was listed',
  ancestor: 'left alone: this command runs under it',
  'other-user': 'left alone: it belongs to another user',
  unverifiable: 'left alone: its identity cannot be checked from here (a sandbox or container, or an earlier boot)',
  forbidden: 'left alone: the system forbids the signal, as an agent sandbox does. Run this outside the sandbox',
};
