import type { ProcessReading } from '../../model/snapshot.ts';
import { MINUTE_MS } from '../../model/units.ts';
import { MCP_AGE_MS } from '../../probe/attribution/roles.ts';
import { isMidTurn } from '../continuity/transcript/read.ts';
import type { Session } from './session.ts';

/** A turn that has written nothing for this long is waiting for the person's answer, or stuck. */
const TURN_SILENCE_MS = 30 * MINUTE_MS;
/** Where nothing says whether a turn is over, this much quiet does. */
const SETTLE_MS = MINUTE_MS;
/** Of one core. A test runner in watch mode stays far below it. */
const BUSY_SHARE = 0.05;

function isInTurn({ status, client, transcript, lastActiveAt }: Session, now: number): boolean | undefined {
  if (status) return status === 'busy';
  const quietMs = lastActiveAt === undefined ? undefined : now - lastActiveAt;
  const midTurn = transcript ? isMidTurn(client, transcript) : undefined;
  if (midTurn !== undefined) return midTurn && (quietMs ?? 0) < TURN_SILENCE_MS;
  return quietMs === undefined ? undefined : quietMs < SETTLE_MS;
}

/** The client and its servers may spin while idle, which is a reason to close it. Its status line is gone in a moment. */
function isJob({ kind, startedAt }: ProcessReading, now: number): boolean {
  if (kind === 'test' || kind === 'build') return true;
  return kind !== 'agent' && kind !== 'mcp' && now - startedAt >= MCP_AGE_MS;
}

/** The share of a core that each process uses over a short while, by PID. One that ends meanwhile counts as busy. */
export type CpuSampler = (processes: ProcessReading[]) => Promise<Map<number, number>>;

/** What shows that the session is working, if anything does. `others` may hold sessions that it started. */
export async function workOf(
  session: Session,
  others: Session[],
  now: number,
  sampleCpu: CpuSampler,
): Promise<string | undefined> {
  const inTurn = isInTurn(session, now);
  if (inTurn) return 'it is in the middle of a turn';
  const { members } = session.tree;
  const helper = others.find((other) => members.some(({ pid }) => pid === other.process.pid) && isInTurn(other, now));
  if (helper) return `an agent that it started (PID ${helper.process.pid}) is in the middle of a turn`;

  const suspects = members.filter((one) => inTurn === undefined || isJob(one, now));
  const shares = suspects.length > 0 ? await sampleCpu(suspects) : undefined;
  const busy = suspects.find(({ pid }) => (shares?.get(pid) ?? 0) >= BUSY_SHARE);
  return busy && `${busy.tool ?? busy.name} (PID ${busy.pid}) is running in it`;
}
