// Whether the machine can carry one more subagent. Pure.
import { forHeavyWork } from '../../core/heavy-work.ts';
import { formatBytes, GiB, plural } from '../../core/units.ts';
import { isRecovering } from '../../core/verdict.ts';
import { type Conditions, describeLight, floorOn } from '../conditions.ts';
import { isSpawn, totalReservedBytes } from '../lease.ts';
import type { Ledger } from '../ledger.ts';
import type { GuardPolicy } from './spawn-leases.ts';

/** Far above the gate's, which also counts what the job wants: what a subagent will start is not known. */
const DEFAULT_FLOOR_BYTES = 4 * GiB;

export interface Decision {
  outcome: 'silent' | 'warn' | 'refuse';
  objections: { about: 'count' | 'memory' | 'light' | 'workflow' | 'busy'; text: string }[];
  /** The count, the memory and the light, whichever of them objects. */
  figures: string;
}

interface SpawnRequest {
  workflowWidth?: number;
  /** The ledger's lock could not be had, so the count may be behind. */
  isBusy?: boolean;
}

export function decideSpawn(
  { leases, now }: Ledger,
  { verdict, room }: Conditions,
  policy: GuardPolicy,
  { workflowWidth: width = 1, isBusy }: SpawnRequest = {},
): Decision {
  const running = leases.filter(isSpawn).length;
  const reservedBytes = totalReservedBytes(leases, now);
  const objections: Decision['objections'] = [];
  let memory = 'memory not measured';

  if (running >= policy.maxAgents) objections.push({ about: 'count', text: 'the cap on subagents is reached' });
  else if (running + width > policy.maxAgents && policy.mode === 'block') {
    objections.push({
      about: 'workflow',
      text: `this workflow runs up to ${width} at a time, which would pass the cap`,
    });
  }
  if (room) {
    const floorBytes = policy.minAvailable ?? floorOn(room, DEFAULT_FLOOR_BYTES);
    const [available, reserved, floor] = [room.availableBytes, reservedBytes, floorBytes].map(formatBytes);
    memory = `${available} available${reservedBytes > 0 ? ` less ${reserved} reserved` : ''} (floor ${floor})`;
    if (room.availableBytes - reservedBytes < floorBytes) objections.push({ about: 'memory', text: 'memory is short' });
  }
  // YELLOW rules out a fan-out, and one subagent alone is none.
  const work = forHeavyWork(verdict);
  const mindsOne = policy.mode === 'warn' && !isRecovering(work);
  if (work.light === 'RED' || (work.light === 'YELLOW' && (running + width > 1 || mindsOne))) {
    objections.push({ about: 'light', text: describeLight({ ...work, light: verdict.light }) });
  }
  if (isBusy && policy.mode === 'block' && objections.length === 0) {
    objections.push({
      about: 'busy',
      text: 'it could not be counted, since another process holds the ledger of leases',
    });
  }

  const figures = `${plural(running, 'subagent')} running (cap ${policy.maxAgents}), ${memory}, light ${verdict.light}`;
  if (policy.mode === 'block') return { outcome: objections.length > 0 ? 'refuse' : 'silent', objections, figures };
  // Many subagents on a machine that is known to have room are nobody's problem.
  const matters = objections.some(({ about }) => about !== 'count' || !room);
  return { outcome: matters ? 'warn' : 'silent', objections, figures };
}
