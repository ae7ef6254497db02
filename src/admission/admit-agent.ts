import { safeName } from '../core/safe-text.ts';
import { ownInstanceId } from '../process/identity.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { readConditions } from './conditions.ts';
import { roomHold } from './gate.ts';
import { needsOf, newLeaseId } from './lease.ts';
import { transact } from './ledger.ts';

/**
 * Takes a supervised agent through `run`'s gate, without waiting. Returns why it may not start yet, or `undefined`
 * when it may. Its lease ends by itself after `run.agentSettle`, and no other agent is admitted until then.
 */
export function admitAgent(home: Home, { run }: Config, name: string): Promise<string | undefined> {
  const conditions = readConditions(home);
  const needs = needsOf(run);
  return transact(home, ({ leases, now }) => {
    const hold = roomHold({ expectedBytes: run.defaultMemory, needs }, leases, conditions, run, now);
    if (hold) return hold.text;
    const starting = leases.find((lease) => lease.kind === 'agent');
    if (starting) return `${starting.label} is still starting`;
    leases.push({
      kind: 'agent',
      state: 'starting',
      id: newLeaseId(),
      label: safeName(name),
      holder: ownInstanceId(),
      since: now,
      seenAt: now,
      expectedBytes: run.defaultMemory,
      settleMs: run.agentSettle,
    });
    return undefined;
  });
}
