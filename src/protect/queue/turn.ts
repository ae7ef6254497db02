// Whether an agent's command may start now: the gate of `run`, less the waits that cannot help. Pure.
import type { Conditions } from '../../admission/conditions.ts';
import { type QueuePolicy, roomHold, type Turn, takeTurn } from '../../admission/gate.ts';
import { admittedJobs, type CommandLease, isCommand, type JobLease, type Lease } from '../../admission/lease.ts';
import type { Ledger } from '../../admission/ledger.ts';
import { elapsedMs } from '../../core/cadence.ts';
import { isSameSession } from '../../core/session.ts';
import { SECOND_MS } from '../../core/units.ts';
import { isMemoryRed } from '../../core/verdict.ts';

/** Memory that no job holds, and that raises no RED, may stay taken for good. So it is waited for only this long. */
const LONE_WAIT_MS = 20 * SECOND_MS;
/** The monitor looks at a lease each second. */
const OVERDUE_MS = 3 * SECOND_MS;

const GO: Turn = { passes: [] };

export interface Asker {
  /** Whether the job started the agent that asks, and so cannot end before this command has run. */
  isInside(job: JobLease): boolean;
  startsCommandsTogether: boolean;
}

/** Its call has returned, and a stuck monitor has neither released it nor seen it go on in the background. */
const isOverdue = (lease: Lease, now: number): boolean =>
  isCommand(lease) && !!lease.command.outcome && elapsedMs(lease.seenAt, now) >= OVERDUE_MS;

function hasUnstartedSibling({ command: own }: CommandLease, jobs: JobLease[]): boolean {
  return jobs
    .filter(isCommand)
    .some(({ command }) => isSameSession(command.session, own.session) && !command.tops && !command.outcome);
}

/** For a command that the machine's state holds back while no job runs. */
function mayWaitingHelp(lease: CommandLease, conditions: Conditions, policy: QueuePolicy, now: number): boolean {
  const { verdict, room } = conditions;
  if (isMemoryRed(verdict)) return true;
  const isShort = !!roomHold(lease, [], { room, verdict: { ...verdict, light: 'GREEN' } }, policy, now);
  const isSmall = !!room && lease.expectedBytes <= room.availableBytes / 2;
  return isShort && !isSmall && elapsedMs(lease.since, now) < LONE_WAIT_MS;
}

export function takeCommandTurn(
  lease: CommandLease,
  { leases: stored, now }: Ledger,
  conditions: Conditions,
  policy: QueuePolicy,
  { isInside, startsCommandsTogether }: Asker,
): Turn {
  if (conditions.verdict.protect?.paused.length) {
    return { hold: { cause: 'paused', text: 'memory is short, and a paused command goes first' } };
  }
  const leases = stored.filter((other) => !isOverdue(other, now));
  const admitted = admittedJobs(leases, now);
  if (startsCommandsTogether && hasUnstartedSibling(lease, admitted)) return GO;

  // Those in the queue may be waiting for the job around this command, so it does not stand behind them either.
  const around: Lease[] = admitted.filter(isInside);
  const counts = (other: Lease): boolean => other === lease || (other.state !== 'waiting' && !around.includes(other));
  const others = around.length > 0 ? leases.filter(counts) : leases;
  if (admitted.length === around.length && roomHold(lease, [], conditions, policy, now)) {
    if (!mayWaitingHelp(lease, conditions, policy, now)) return GO;
  }
  return takeTurn(lease, others, conditions, policy, now);
}
