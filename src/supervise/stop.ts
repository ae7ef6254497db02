import { Pauser } from '../admission/job/pauser.ts';
import { lostFrom } from '../core/lists.ts';
import { realKernel } from '../process/end/kernel.ts';
import { signalAll } from '../process/end/signal.ts';
import { isGone as hasEnded, terminate } from '../process/end/terminate.ts';
import { lifeOf, readProcess } from '../process/identity.ts';
import { Pipes } from '../process/pipes.ts';
import { ProcessTree } from '../process/tree.ts';
import { type CloseResult, executePlan, killOutright } from '../sessions/close/execute.ts';
import { drain, laterStagesOf } from '../sessions/close/later-stages.ts';
import { Patience } from '../sessions/close/patience.ts';
import { objectionToAgent } from '../sessions/close/permission.ts';
import type { ClosePlan } from '../sessions/close/plan.ts';
import { resultLines, wouldKillText } from '../sessions/close/report.ts';
import { findCaller, isAgentCaller } from '../sessions/command-caller.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { commandIn, findHolder } from './holder.ts';
import { awaitNewcomers, closeEmptyPanes, emptyPane, isPrintedOn, noteSpared, othersIn } from './left-in-pane.ts';
import { readStates } from './state.ts';
import { endangeredText, isAtRest, planStop, type StopPlan } from './stop-plan.ts';
import { closePane, findPane } from './tmux.ts';
import { unitPath } from './unit.ts';

/** A wrapper would take its client's death for a failure, and begin its next step. So it is paused until it has its TERM. */
async function killBelowWrappers(plan: ClosePlan): Promise<Pauser> {
  const tree = new ProcessTree(plan.signalled);
  const above = new Set(plan.killedOutright.flatMap((client) => tree.ancestorsOf(client)));
  const wrappers = plan.signalled.filter((one) => one.kind !== 'agent' && above.has(one));
  const pauser = new Pauser(() => wrappers);
  pauser.pause();
  await killOutright(plan, realKernel);
  // These cannot wait for their turn: when a group's leader ends while a member is paused, the kernel hangs up on the group.
  const nested = wrappers.filter((one) => tree.parentOf(one));
  signalAll(nested, 'SIGTERM');
  signalAll(nested, 'SIGCONT');
  return pauser;
}

/** Carries the plan out while the unit's pane stays open, so that what runs behind a wrapper has its time to save. */
async function executeInPane(
  home: Home,
  name: string,
  instanceId: string,
  whole: ClosePlan,
  graceMs: number,
): Promise<CloseResult> {
  const pipes = new Pipes(whole.signalled);
  const stages = laterStagesOf(whole.signalled, pipes, whole.signalled[0]);
  // Any other reader has its signal before its input ends.
  const readersFirst = new Set([...pipes.readersOf(whole.signalled), ...whole.signalled]);
  const plan = { ...whole, signalled: lostFrom([...readersFirst], stages) };
  const found = await findHolder(home, name);
  // After a crash the pane is not ours to hang up on.
  const holder = found?.command === instanceId ? found : undefined;
  // Paused now, it leaves the command's group in the foreground, where the pane's hang-up goes. Nor does
  // it note an exit with 0, which after TERM is no sign of a finished task.
  const holderPauser = new Pauser(() => (holder ? [holder.inner] : []));
  holderPauser.pause();
  noteSpared(home, name, whole.spared);
  const earlier = holder ? othersIn(holder.pane) : [];
  const { awaitEnd } = await Patience.for(whole.signalled, stages);
  const pauser = await killBelowWrappers(plan);
  let failed: CloseResult['failed'] = [];
  const result = await executePlan(plan, { graceMs, awaitEnd }, async () => {
    failed = (await drain(stages, graceMs)).filter((ending) => !hasEnded(ending));
    if (!holder || commandIn(home, name, holder.outer.pid) || (await isPrintedOn(home, name, holder))) return;
    if (await awaitNewcomers(holder, earlier, graceMs)) await terminate([holder.outer, holder.inner], { graceMs: 0 });
  }).finally(() => pauser.release());
  // Only a command that runs on, as after an interrupted stop, has its exit noted.
  await (lifeOf(instanceId) === 'gone' ? holderPauser.leavePaused() : holderPauser.release());
  const ended = stages.filter((one) => !failed.some(({ target }) => target === one));
  return { ...result, ended: [...result.ended, ...ended], failed: [...result.failed, ...failed] };
}

/** For the supervisor, which keeps the pane for the unit's next start. */
export async function endUnit(home: Home, name: string, instanceId: string, graceMs: number): Promise<CloseResult> {
  return executeInPane(home, name, instanceId, (await planStop(home, instanceId)).plan, graceMs);
}

export interface StopOptions {
  force?: boolean;
  /** The person has agreed to an agent's stop of a program. */
  confirmed?: boolean;
}

const NEEDS_CONSENT = "it is the person's program, which an agent stops only with their word and --confirmed";

/** For an agent that is not the unit itself. */
async function objectionTo(
  home: Home,
  config: Config,
  { force, confirmed }: StopOptions,
  stop?: StopPlan,
): Promise<string | undefined> {
  const caller = await findCaller(home);
  if (!stop?.plan.signalled.length) return objectionToAgent('leftovers', caller, config, force);
  if (stop.own?.length === 0)
    return objectionToAgent('program', caller, config, force) ?? (confirmed ? undefined : NEEDS_CONSENT);
  const isIdle = isAtRest(stop) && stop.plan.wanted.length === 0;
  return objectionToAgent('session', caller, config, force) ?? (isIdle ? undefined : 'it may be working');
}

interface Stopping {
  isGone: boolean;
  /** It is not for this caller to stop. */
  isForbidden?: boolean;
  lines: string[];
}

const forbidden = (line: string): Stopping => ({ isGone: false, isForbidden: true, lines: [line] });
const refused = (loss: string): Stopping => ({
  isGone: false,
  lines: [`Left running, since ${loss}. --force stops it anyway`],
});

/** `supervise stop`: ends a unit that has been paused, and closes its pane. */
export async function stopUnit(home: Home, name: string, config: Config, options: StopOptions = {}): Promise<Stopping> {
  const { force = false } = options;
  const pane = await findPane(home, name);
  const saved = readStates(home).get(name)?.instanceId;
  const livePid = pane && !pane.isDead ? pane.pid : undefined;
  // In a sandbox the pane's PID means nothing, and to close the pane would hang up all that runs in it.
  if ((saved && lifeOf(saved) === 'unseen') || (livePid && !readProcess(livePid)))
    return forbidden('Its processes cannot be seen from here. Run this outside the sandbox');
  const instanceId = (livePid && commandIn(home, name, livePid)) || saved;
  const lines: string[] = [];
  const isOthers = process.env.MAC_PRESSURE_HEARTBEAT !== unitPath(home, name, 'heartbeat') && isAgentCaller();
  const stop = instanceId ? await planStop(home, instanceId) : undefined;
  const objection = isOthers && (await objectionTo(home, config, options, stop));
  if (objection) return forbidden(`Left running, since ${objection}. Ask the person to run this`);
  if (instanceId && stop) {
    const loss = force ? undefined : endangeredText(stop);
    if (loss) return refused(loss);
    if (!force && stop.plan.killedOutright.length > 0) return refused(wouldKillText(stop.plan.spared));
    lines.push(...resultLines(await executeInPane(home, name, instanceId, stop.plan, config.supervise.stopGrace)));
    if (lifeOf(instanceId) !== 'gone') return { isGone: false, lines };
  }
  const loss = await emptyPane(home, name, force);
  if (loss) return refused(loss);
  if (pane) await closePane(home, pane);
  await closeEmptyPanes(home);
  return { isGone: true, lines };
}
