// What ending a unit would end, and what work that would lose.
import { hasStepsToCome } from '../admission/job/programs.ts';
import { newestFirst } from '../clients/transcripts.ts';
import { isClientsServer } from '../core/kinds.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { MINUTE_MS } from '../core/units.ts';
import { instanceIdOf, isStartedSince, parseInstanceId, pidOfInstance } from '../process/facts.ts';
import { lifeOf, readProcess } from '../process/identity.ts';
import { processTable } from '../process/table.ts';
import { ProcessTree } from '../process/tree.ts';
import { findProgram, isWrapper } from '../programs/catalogue.ts';
import { type ClosePlan, planClose, standingsWithout } from '../sessions/close/plan.ts';
import { wouldEndText, wouldKillText } from '../sessions/close/report.ts';
import {
  hasScheduledTask,
  hasSubagentAtWork,
  runningText,
  SCHEDULED_TEXT,
  sampleCpu,
  turnOf,
  workOf,
} from '../sessions/close/working.ts';
import { hasOpenCall } from '../sessions/conversation.ts';
import { listSessions } from '../sessions/list.ts';
import type { Scan } from '../sessions/one-off-scan.ts';
import type { OpenSession } from '../sessions/open-session.ts';
import { terminalActiveAt } from '../sessions/scanned-session.ts';
import { ACTIVE_CORES } from '../signals/busy.ts';
import { hasMoreToDo, isPassive } from '../signals/disposable.ts';
import type { Home } from '../store/home.ts';
import { hasPromisedHeartbeats, lastHeartbeatAt, type Unit } from './unit.ts';

/** Whoever typed in a pane this recently is taken to be there still. */
const TYPING_PAUSE_MS = MINUTE_MS;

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
  const left = scan.processes.filter(
    ({ owner, zombie, identity = '' }) => owner === root.pid && !zombie && isStartedSince(identity, instanceId),
  );
  const standings = standingsWithout([], scan);
  const signalled = left.filter(({ pid }) => standings.get(pid)?.standing === 'disposable');
  const spared = left.filter((one) => !signalled.includes(one)).map((process) => ({ process, why: 'may be wanted' }));
  return { ...NOTHING, signalled, spared };
}

export function planFor(instanceId: string, scan: Scan): ClosePlan {
  const root = scan.processes.find(({ identity, zombie }) => !zombie && instanceIdOf(identity) === instanceId);
  return root ? planClose(root, scan) : planAfterCrash(instanceId, scan);
}

export interface StopPlan {
  plan: ClosePlan;
  /** The sessions that the unit is or wraps. Left out when the processes could not be scanned. */
  own?: OpenSession[];
  /** The path of its pane's terminal. */
  terminal?: string;
}

export async function planStop(home: Home, instanceId: string): Promise<StopPlan> {
  const listing = await listSessions(home, { isForEnding: true }).catch(() => undefined);
  if (listing) {
    const plan = planFor(instanceId, listing.scan);
    const own = listing.sessions.filter(({ process }) => plan.signalled.includes(process));
    return { plan, own, terminal: listing.scan.terminals.get(plan.signalled[0]?.pid ?? 0)?.path };
  }
  // A machine too strained for a scan is the one that most needs the root ended.
  const root = readProcess(pidOfInstance(instanceId) ?? 0);
  if (root?.instanceId !== instanceId) return { plan: NOTHING };
  return { plan: { ...NOTHING, signalled: [{ ...root, kind: 'other', cpuSeconds: 0, memoryBytes: 0 }] } };
}

export function endangeredText({ plan, own = [] }: StopPlan): string | undefined {
  const endangered = [...plan.endangered, ...own.flatMap(({ served }) => served?.commands ?? [])];
  return endangered.length > 0 ? wouldEndText(endangered) : undefined;
}

const isWithin = (ms: number, at: number | undefined): boolean => at !== undefined && Date.now() - at < ms;

const typingText = ({ terminal }: StopPlan, withinMs: number): string | undefined =>
  isWithin(withinMs, terminalActiveAt(terminal, 'input')) ? 'somebody is typing in it' : undefined;

/** By identity: the counters of each process that was last asked about, and when they last changed. */
const lastCounts = new Map<string | undefined, { counts: string; movedAt: number }>();

/**
 * A test that prints into a pipe, as into `tail`, shows only in what it has read and written. A Mac does not count that, so
 * there it is taken to be at work. A server on one long call may mostly wait, so any CPU at all counts for it too.
 */
async function movingText(
  work: ProcessReading[],
  servers: ProcessReading[],
  withinMs: number,
): Promise<string | undefined> {
  const processes = [...work, ...servers];
  const io = await processTable.readIo(processes.map(({ pid }) => pid)).catch(() => undefined);
  for (const identity of lastCounts.keys()) if (lifeOf(instanceIdOf(identity)) === 'gone') lastCounts.delete(identity);
  for (const one of processes) {
    const bytes = io?.get(one.pid)?.ioBytes;
    const counts = servers.includes(one) ? `${bytes} ${one.cpuSeconds}` : `${bytes ?? Date.now()}`;
    if (counts !== lastCounts.get(one.identity)?.counts) lastCounts.set(one.identity, { counts, movedAt: Date.now() });
  }
  return runningText(processes.filter(({ identity }) => isWithin(withinMs, lastCounts.get(identity)?.movedAt)));
}

/** An MCP server may be working on one long call, by itself or through what it runs. */
function serversOf({ plan }: StopPlan): { servers: ProcessReading[]; tests: ProcessReading[] } {
  const all = [...new Set([...plan.signalled, ...plan.commands])];
  const servers = all.filter(isClientsServer);
  const below = new ProcessTree(all).withDescendants(servers);
  // A headless browser is of kind `test` too, and never quite still.
  return { servers, tests: below.filter(({ kind, tool }) => kind === 'test' && findProgram(tool ?? '')?.heavy) };
}

async function busyText(home: Home, processes: ProcessReading[]): Promise<string | undefined> {
  const shares = processes.length > 0 ? await sampleCpu(home, processes) : undefined;
  return runningText(processes.filter(({ pid }) => (shares?.get(pid) ?? 0) >= ACTIVE_CORES));
}

const onlyWraps = (one: ProcessReading): boolean =>
  isPassive(one) || (isWrapper(one.name) && !findProgram(one.name)?.runsMany);

function aboveClients({ plan, own = [] }: StopPlan): ProcessReading[] {
  const tree = new ProcessTree(plan.signalled);
  return [...new Set(own.flatMap(({ process }) => tree.ancestorsOf(process)))];
}

export const scriptsAbove = (stop: StopPlan): ProcessReading[] =>
  aboveClients(stop).filter(({ kind }) => kind === 'shell');

/** What has work of its own, and cannot be resumed as a client can: any other program, or one that drives a client. */
export function programOf(stop: StopPlan): ProcessReading[] {
  if (!stop.own?.length) return stop.plan.signalled;
  return aboveClients(stop).filter((one) => one.kind !== 'agent' && !onlyWraps(one));
}

/** No hook fires while tests run or the person types, so silence alone does not show a hang. */
async function signOfLife(home: Home, unit: Unit, stop: StopPlan): Promise<string | undefined> {
  const { plan, own = [] } = stop;
  const { staleAfterMs } = unit;
  const sign = runningText(plan.wanted) ?? typingText(stop, staleAfterMs);
  if (sign) return sign;
  // Only a message brings a client at rest here. That is no reason to cut its script short.
  const scripts = isAtRest(stop) ? scriptsAbove(stop) : [];
  if (scripts.some((script) => hasStepsToCome(script, plan.signalled))) return 'its script has steps to come';
  // A script may start its next client long after the last one's final heartbeat.
  if (own.some(({ process }) => isWithin(staleAfterMs, process.startedAt))) return 'its client has only just started';
  const [transcript] = newestFirst(own.flatMap((session) => session.transcript ?? []));
  if (isWithin(staleAfterMs, transcript?.modifiedAt)) return 'its transcript is still being written';
  if (own.some((session) => hasSubagentAtWork(session, Date.now()))) return 'a subagent of it is at work';
  if (own.some((session) => hasScheduledTask(session, Date.now()))) return SCHEDULED_TEXT;
  // A client's commands are in the plan's work. Any other program's count as part of the program.
  const [root, ...children] = plan.signalled;
  // Whatever a script waits for is one of its steps.
  const steps =
    own.length > 0 ? [] : children.filter((one) => root?.kind === 'shell' || hasMoreToDo(one, plan.signalled));
  const { servers, tests } = serversOf(stop);
  const work = [...plan.work, ...tests];
  // With no process to show for it, a call may be at work anywhere, as on a server that is reached over HTTP.
  if (work.length === 0 && own.some(({ client, transcript }) => transcript && hasOpenCall(client, transcript)))
    return 'it waits for a tool call that cannot be seen into';
  return runningText(steps) ?? (await movingText(work, servers, staleAfterMs)) ?? busyText(home, work);
}

/** Whether it is only a client, and that has ended its turn or waits for an answer: no hang, though `workOf` may find work. */
export function isAtRest(stop: StopPlan): boolean {
  const rests = (session: OpenSession): boolean => (turnOf(session, Date.now()) ?? 'busy') !== 'busy';
  return !!stop.own?.length && stop.own.every(rests) && programOf(stop).length === 0;
}

/** As `sessions close` judges it. A turn that waits for its model runs no command. */
async function turnText(home: Home, { plan, own = [] }: StopPlan): Promise<string | undefined> {
  const sample = (processes: ProcessReading[]) => sampleCpu(home, processes);
  const texts = await Promise.all(own.map((one) => workOf(one, own, { ...plan, work: [] }, Date.now(), sample)));
  return texts.find(Boolean);
}

/** The work that would be lost if the unit were ended for this reason, unless the person has accepted that loss. */
export async function lossFrom(
  home: Home,
  unit: Unit,
  getPlan: () => Promise<StopPlan>,
  reason: 'hung' | 'shed',
): Promise<string | undefined> {
  if (reason === 'hung' && lastHeartbeatAt(unit) === 0) return 'it has never given a heartbeat';
  const stop = await getPlan();
  const { plan, own } = stop;
  const endangered = endangeredText(stop);
  if (endangered || (reason === 'shed' && unit.isTierChosen)) return endangered;
  if (!own) return 'its processes cannot be seen';
  if (reason === 'hung') {
    // A client fires hooks as it works. A program can work for hours without a sign that we could see.
    const maySayNothing = programOf(stop).length > 0 && !hasPromisedHeartbeats(unit);
    return maySayNothing ? 'it gives no heartbeat of its own' : signOfLife(home, unit, stop);
  }
  if (plan.killedOutright.length > 0) return wouldKillText(plan.spared);
  // A script that waits for its client has more to run, and a restart would repeat what it has done.
  const scripts = scriptsAbove(stop);
  // A program is the work itself, however quietly it waits for an answer.
  return (
    runningText([...plan.wanted, ...programOf(stop), ...scripts]) ??
    typingText(stop, TYPING_PAUSE_MS) ??
    (await turnText(home, stop)) ??
    busyText(home, serversOf(stop).servers)
  );
}
