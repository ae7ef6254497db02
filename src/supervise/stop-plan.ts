// What ending a unit would end, and what work that would lose.
import { newestFirst } from '../clients/transcripts.ts';
import { instanceIdOf, parseInstanceId } from '../process/facts.ts';
import { readProcess } from '../process/identity.ts';
import { type ClosePlan, planClose, standingsWithout } from '../sessions/close/plan.ts';
import { wouldEndText } from '../sessions/close/report.ts';
import { BUSY_SHARE, runningText, sampleCpu } from '../sessions/close/working.ts';
import { listSessions } from '../sessions/list.ts';
import type { Scan } from '../sessions/one-off-scan.ts';
import type { OpenSession } from '../sessions/open-session.ts';
import { isPassive } from '../signals/disposable.ts';
import type { Home } from '../store/home.ts';
import type { Unit } from './unit.ts';

const NOTHING: ClosePlan = {
  signalled: [],
  killedOutright: [],
  commands: [],
  work: [],
  wanted: [],
  spared: [],
  endangered: [],
};

/** Of what a dead client has left, only the disposable is ended, and nothing once another process has its PID. */
function planAfterCrash(instanceId: string, scan: Scan): ClosePlan {
  const root = parseInstanceId(instanceId);
  if (!root || scan.processes.some(({ pid, zombie }) => pid === root.pid && !zombie)) return NOTHING;
  const left = scan.processes.filter(({ owner, zombie, identity = '' }) => {
    const { boot, pidNamespace, stamp = 0 } = parseInstanceId(identity) ?? {};
    const isYounger = boot === root.boot && pidNamespace === root.pidNamespace && stamp >= root.stamp;
    return owner === root.pid && isYounger && !zombie;
  });
  const standings = standingsWithout([], scan);
  const signalled = left.filter(({ pid }) => standings.get(pid)?.standing === 'disposable');
  const spared = left.filter((one) => !signalled.includes(one)).map((process) => ({ process, why: 'may be wanted' }));
  return { ...NOTHING, signalled, spared };
}

export function planFor(instanceId: string, scan: Scan): ClosePlan {
  const root = scan.processes.find(({ identity, zombie }) => !zombie && instanceIdOf(identity) === instanceId);
  return root ? planClose(root, scan) : planAfterCrash(instanceId, scan);
}

interface StopPlan {
  plan: ClosePlan;
  /** The sessions that the unit is or wraps. Left out when the processes could not be scanned. */
  own?: OpenSession[];
}

export async function planStop(home: Home, instanceId: string): Promise<StopPlan> {
  const listing = await listSessions(home).catch(() => undefined);
  if (listing) {
    const plan = planFor(instanceId, listing.scan);
    return { plan, own: listing.sessions.filter(({ process }) => plan.signalled.includes(process)) };
  }
  // A machine too strained for a scan is the one that most needs the root ended.
  const root = readProcess(parseInstanceId(instanceId)?.pid ?? 0);
  if (root?.instanceId !== instanceId) return { plan: NOTHING };
  return { plan: { ...NOTHING, signalled: [{ ...root, kind: 'other', cpuSeconds: 0, memoryBytes: 0 }] } };
}

export function endangeredText({ plan, own = [] }: StopPlan): string | undefined {
  const endangered = [...plan.endangered, ...own.flatMap(({ served }) => served?.commands ?? [])];
  return endangered.length > 0 ? wouldEndText(endangered) : undefined;
}

/** No hook fires while tests run, or in a client that lacks our hooks, so silence alone does not show a hang. */
async function signOfLife(
  home: Home,
  unit: Unit,
  { work }: ClosePlan,
  own: OpenSession[],
): Promise<string | undefined> {
  const transcripts = newestFirst(own.flatMap(({ transcript }) => transcript ?? []));
  if (transcripts.some(({ modifiedAt }) => Date.now() - modifiedAt < unit.staleAfterMs))
    return 'its transcript is still being written';
  const shares = work.length > 0 ? await sampleCpu(home, work) : undefined;
  return runningText(work.filter(({ pid }) => (shares?.get(pid) ?? 0) >= BUSY_SHARE));
}

/** The work that would be lost if the unit were ended for this reason, unless the person has accepted that loss. */
export async function lossFrom(
  home: Home,
  unit: Unit,
  instanceId: string,
  reason: 'hung' | 'shed',
): Promise<string | undefined> {
  const stop = await planStop(home, instanceId);
  const { plan, own } = stop;
  const endangered = endangeredText(stop);
  if (endangered || (reason === 'shed' && unit.isTierChosen)) return endangered;
  if (!own) return 'its processes cannot be seen';
  // Without a client, a step of a script is its work, unless a heartbeat file of the person's own says that it hangs.
  const hasOtherSigns = own.length > 0 || (reason === 'hung' && unit.heartbeats.length > 1);
  const steps = hasOtherSigns ? [] : plan.signalled.slice(1).filter((one) => !isPassive(one, plan.signalled));
  return runningText([...plan.wanted, ...steps]) ?? (reason === 'hung' ? signOfLife(home, unit, plan, own) : undefined);
}
