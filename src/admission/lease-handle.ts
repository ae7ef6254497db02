import { SECOND_MS } from '../core/units.ts';
import { pidOfInstance } from '../process/facts.ts';
import { LockBusyError } from '../store/lock.ts';
import type { Conditions } from './conditions.ts';
import { type Hold, type QueuePolicy, type Turn, takeTurn } from './gate.ts';
import { isJob, type JobLease, newLeaseId } from './lease.ts';
import type { Ledger, Transact } from './ledger.ts';

/** A whole lease may be given, to take it over. */
type LeaseRequest = Pick<JobLease, 'label' | 'holder' | 'expectedBytes' | 'needs' | 'mustRun' | 'command'>;

/** Short, since the conditions were read before the wait. */
const ASK_LOCK_WAIT_MS = 2 * SECOND_MS;

/** One job's lease, from its place in the queue to its release. */
export class LeaseHandle {
  /** As of the last transaction. */
  lease: JobLease;

  constructor(
    private readonly transact: Transact,
    request: LeaseRequest,
  ) {
    const now = Date.now();
    const start = { since: now, seenAt: now, heldBytes: 0, overtaken: 0 };
    this.lease = { kind: 'job', state: 'waiting', id: newLeaseId(), ...request, ...start };
  }

  /** Each change renews the lease. It is entered if it is new, or if the ledger was lost. */
  update<T>(change: (lease: JobLease, ledger: Ledger) => T, lockWaitMs?: number): Promise<T> {
    return this.transact((ledger) => {
      const stored = ledger.leases.filter(isJob).find(({ id }) => id === this.lease.id);
      if (stored) this.lease = stored;
      else ledger.leases.push(this.lease);
      this.lease.seenAt = ledger.now;
      return change(this.lease, ledger);
    }, lockWaitMs);
  }

  /**
   * Returns what it still waits for, or `undefined` once it is admitted. `stages` are the PIDs of the rest of its
   * pipeline: if one of those is admitted, so is this job.
   */
  ask(conditions: Conditions, policy: QueuePolicy, stages: number[] = []): Promise<Hold | undefined> {
    const isStage = ({ state, holder = '' }: JobLease): boolean =>
      state !== 'waiting' && stages.includes(pidOfInstance(holder) ?? 0);
    return this.askBy((lease, { leases, now }) =>
      leases.filter(isJob).some(isStage) ? { passes: [] } : takeTurn(lease, leases, conditions, policy, now),
    );
  }

  /** As `ask`, where `decide` says whose turn it is. Once admitted, the lease passes to `heir` if there is one. */
  askBy(decide: (lease: JobLease, ledger: Ledger) => Turn, heir?: string): Promise<Hold | undefined> {
    const enter = (lease: JobLease, ledger: Ledger): Hold | undefined => {
      const turn = decide(lease, ledger);
      if ('hold' in turn) {
        lease.waitingFor = turn.hold.text;
        return turn.hold;
      }
      for (const passed of turn.passes) passed.overtaken++;
      Object.assign(lease, {
        state: 'running',
        since: ledger.now,
        waitingFor: undefined,
        holder: heir ?? lease.holder,
      });
      // The order of admitted jobs says which is the youngest.
      ledger.leases = [...ledger.leases.filter((other) => other !== lease), lease];
      return undefined;
    };
    return this.update(enter, ASK_LOCK_WAIT_MS).catch((error) => {
      if (error instanceof LockBusyError) return { cause: 'lock', text: error.message };
      throw error;
    });
  }

  /** Never throws: a lease that cannot be removed ends with its holder. */
  async release(lockWaitMs?: number): Promise<void> {
    await this.transact((ledger) => {
      ledger.leases = ledger.leases.filter(({ id }) => id !== this.lease.id);
    }, lockWaitMs).catch(() => undefined);
  }
}
