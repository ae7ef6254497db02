import { printable } from '../core/safe-text.ts';
import { pidOfInstance } from '../process/facts.ts';
import type { Home } from '../store/home.ts';
import { heldBytesOf, isCommand, type Lease } from './lease.ts';
import { readLeases } from './ledger.ts';

export interface QueueEntry extends Pick<Lease, 'kind' | 'state' | 'label' | 'since' | 'expectedBytes'> {
  /** The holder: `run`, `batch`, the supervisor or the client. */
  pid?: number;
  heldBytes: number;
  waitingFor?: string;
}

/** Who holds a lease and who waits for one, oldest first. Takes no lock, and never throws. */
export function readQueue(home: Home): QueueEntry[] {
  try {
    return readLeases(home).map((lease) => ({
      kind: lease.kind,
      state: lease.state,
      label: printable(lease.label),
      pid: isCommand(lease) ? lease.command.session.pid : pidOfInstance(lease.holder),
      since: lease.since,
      expectedBytes: lease.expectedBytes,
      heldBytes: heldBytesOf(lease),
      waitingFor: lease.state === 'waiting' && lease.waitingFor ? printable(lease.waitingFor) : undefined,
    }));
  } catch {
    return [];
  }
}
