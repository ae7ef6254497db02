import { newestFirst } from '../clients/transcripts.ts';
import { signalAll } from '../process/end/signal.ts';
import { terminate } from '../process/end/terminate.ts';
import { instanceIdOf, parseInstanceId } from '../process/facts.ts';
import { lifeOf, readProcess } from '../process/identity.ts';
import { type CloseResult, executePlan } from '../sessions/close/execute.ts';
import { type ClosePlan, planClose, standingsWithout } from '../sessions/close/plan.ts';
import { namesOf, resultLines } from '../sessions/close/report.ts';
import { BUSY_SHARE, runningText, sampleCpu } from '../sessions/close/working.ts';
import { listSessions } from '../sessions/list.ts';
import type { Scan } from '../sessions/scan.ts';
import type { OpenSession } from '../sessions/session.ts';
import { isPassive } from '../signals/disposable.ts';
import type { Home } from '../store/home.ts';
import { commandIn, findHolder } from './holder.ts';
import { readStates } from './state.ts';
import { pause } from './switches.ts';
import { closePane, findPane } from './tmux.ts';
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

/** Of what a client has left, only the disposable goes. Nothing does once its PID is another's. */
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

interface Outlook {
  plan: ClosePlan;
  /** The sessions that the unit is or wraps. Left out when the processes could not be scanned. */
  own?: OpenSession[];
}

async function readOutlook(home: Home, instanceId: string): Promise<Outlook> {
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

function endangeredText({ plan, own = [] }: Outlook): string | undefined {
  const endangered = [...plan.endangered, ...own.flatMap(({ served }) => served?.commands ?? [])];
  return endangered.length > 0 ? `that would end what is meant to live on: ${namesOf(endangered)}` : undefined;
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

/** What would be lost if the unit were ended for this reason, and the person has not chosen to give up. */
export async function lossFrom(
  home: Home,
  unit: Unit,
  instanceId: string,
  reason: 'hung' | 'shed',
): Promise<string | undefined> {
  const outlook = await readOutlook(home, instanceId);
  const { plan, own } = outlook;
  const endangered = endangeredText(outlook);
  if (endangered || (reason === 'shed' && unit.isTierChosen)) return endangered;
  if (!own) return 'its processes cannot be seen';
  // Without a client, a step of a script is its work, unless a heartbeat file of the person's own says that it hangs.
  const isJudged = own.length > 0 || (reason === 'hung' && unit.heartbeats.length > 1);
  const steps = isJudged ? [] : plan.signalled.slice(1).filter((one) => !isPassive(one));
  return runningText([...plan.wanted, ...steps]) ?? (reason === 'hung' ? signOfLife(home, unit, plan, own) : undefined);
}

/** Carries the plan out while the unit's pane stays open, so that what runs behind a wrapper has its time to save. */
async function leavePane(
  home: Home,
  name: string,
  instanceId: string,
  plan: ClosePlan,
  graceMs: number,
): Promise<CloseResult> {
  const { signalled, killedOutright } = plan;
  const holder = await findHolder(home, name, instanceId);
  const holders = holder ? [holder] : [];
  signalAll(holders, 'SIGURG');
  // A wrapper would take its client's death for a failure, and begin its next step. Its TERM comes with a CONT.
  const wrappers = signalled.filter(
    (one) => one.kind !== 'agent' && killedOutright.some(({ ppid }) => ppid === one.pid),
  );
  signalAll(wrappers, 'SIGSTOP');
  return executePlan(plan, { graceMs }, async () => {
    if (lifeOf(instanceId) === 'gone') await terminate(holders, { graceMs: 0 });
  });
}

export async function endUnit(home: Home, name: string, instanceId: string, graceMs: number): Promise<CloseResult> {
  return leavePane(home, name, instanceId, (await readOutlook(home, instanceId)).plan, graceMs);
}

/** Pauses a unit, so that it stays down, and ends it. */
export async function stopUnit(
  home: Home,
  name: string,
  graceMs: number,
  force = false,
): Promise<{ isGone: boolean; lines: string[] }> {
  pause(home, name);
  const pane = await findPane(home, name);
  const saved = readStates(home).get(name)?.instanceId;
  const livePid = pane && !pane.isDead ? pane.pid : undefined;
  // In a sandbox the pane's PID means nothing, and to close the pane would hang up all that runs in it.
  if ((saved && lifeOf(saved) === 'unseen') || (livePid && !readProcess(livePid)))
    return { isGone: false, lines: ['Its processes cannot be seen from here. Run this outside the sandbox'] };
  const instanceId = (livePid && commandIn(home, name, livePid)) || saved;
  const outlook = instanceId ? await readOutlook(home, instanceId) : { plan: NOTHING };
  const loss = force ? undefined : endangeredText(outlook);
  if (loss) return { isGone: false, lines: [`Left running, since ${loss}. --force stops it anyway`] };
  const lines = instanceId ? resultLines(await leavePane(home, name, instanceId, outlook.plan, graceMs)) : [];
  const isGone = !instanceId || lifeOf(instanceId) === 'gone';
  if (pane && isGone) await closePane(home, pane);
  return { isGone, lines };
}
