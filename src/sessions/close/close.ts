import { CLIENTS, clientTitle } from '../../clients/index.ts';
import type { StopCommand } from '../../clients/sessions.ts';
import { messageOf, tryLook } from '../../core/errors.ts';
import { namesOf } from '../../core/process-names.ts';
import { printable } from '../../core/safe-text.ts';
import { type Caller, isIdleFor, isSameSession } from '../../core/session.ts';
import { formatDuration, SECOND_MS } from '../../core/units.ts';
import type { Kernel } from '../../process/end/kernel.ts';
import { findObstacles, signalAll } from '../../process/end/signal.ts';
import { awaitExits, OUTCOME_TEXT } from '../../process/end/terminate.ts';
import { processTable } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import type { Config } from '../../store/config/schema.ts';
import { logEvent, logTargets } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';
import { endHandover, offerHandover, writeThread } from '../continuity/store.ts';
import type { Listing } from '../list.ts';
import { isAnothers, type OpenSession } from '../open-session.ts';
import { executePlan, killOutright } from './execute.ts';
import { threadOfSession, withHookFacts } from './hand-over.ts';
import { exitSignalOf, findThwartedScript } from './launch-script.ts';
import { Patience } from './patience.ts';
import { objectionToAgent } from './permission.ts';
import { planClose } from './plan.ts';
import { reportOf, resumeCommand, supervisedLine, threadLine, titleOf, wouldEndText, wouldKillText } from './report.ts';
import { type CpuSampler, workOf } from './working.ts';

/** For a client to leave or begin its exit hooks, for which it may first have to come back from swap. */
const EXIT_MS = 10 * SECOND_MS;

/** For a client to begin leaving, after which TERM changes nothing. */
const LEAVING_MS = 2 * SECOND_MS;

const UNSAVED_TEXT = 'its client has saved no transcript, so the conversation cannot be resumed';
const SUSPENDED_TEXT = 'it is suspended, and cannot run its exit hooks until `fg` gives it its terminal back';

export interface CloseOptions {
  dryRun?: boolean;
  /** Also a session that is working, or whose thread cannot be saved. */
  force?: boolean;
  /** Only a session that has been idle for this long. */
  idleMs?: number;
  /** Gives the thread to the next session, even with continuity off. */
  handOver?: boolean;
  /** Only a session whose conversation can be found and saved. */
  needsThread?: boolean;
  /** The caller logs the closing as an event of its own. */
  isLoggedByCaller?: boolean;
}

export interface CloseContext {
  home: Home;
  config: Config;
  caller: Caller;
  /** The PIDs that this command runs under. */
  ancestors: number[];
  /** The commands that the supervisor keeps running. */
  supervised?: { name: string; pid: number | null }[];
  list(): Promise<Listing>;
  sampleCpu: CpuSampler;
  /** Returns whether the client's daemon has let the session go. */
  stopBackground(stop: StopCommand): Promise<boolean>;
  kernel: Kernel;
}

interface Closing {
  isDone: boolean;
  lines: string[];
  /** Present once anything has been signalled, or in a dry run would be. */
  closed?: { headline: string; resumeCommand: string };
}

function objectionTo(
  session: OpenSession,
  { caller, ancestors, config }: CloseContext,
  { force, handOver }: CloseOptions,
): string | undefined {
  const { pid, owner, thread, ownerGuessed } = session.process;
  const { title, sessions } = CLIENTS[session.client];
  if (session.isHost) return `it is a server that ${title} sessions share, and their work would end with it`;
  if (ancestors.includes(pid) || session.served?.commands.some((command) => ancestors.includes(command.pid)))
    return `this command runs under it. Leave it with ${sessions.slashCommands.exit}, or close it from another terminal`;
  if (!caller.isAgent) return undefined;
  if (handOver && !config.continuity.enabled) return 'only the person may use --hand-over while continuity is off';
  if (caller.session && owner && !ownerGuessed && isSameSession(caller.session, { pid: owner, thread }))
    return undefined;
  const objection = objectionToAgent('session', caller, config, force);
  return objection && `${objection}. Ask the person to run this`;
}

/** As after Ctrl-Z. Woken in the background, it stops again as soon as it touches its terminal. */
function isSuspended(pid: number, kernel: Kernel): boolean {
  const behind = tryLook(() => kernel.read([pid]))?.filter(({ terminal, isForeground }) => terminal && !isForeground);
  return !!behind?.length && tryLook(() => processTable.readUsage(behind, false).stoppedPids.length) !== 0;
}

/** Ends the session as leaving it would. Looks afresh, since the last closing may have taken a while. */
export async function closeSession(pid: number, context: CloseContext, options: CloseOptions): Promise<Closing> {
  const { home, caller, kernel } = context;
  const { dryRun, force, idleMs } = options;
  const { sessions, scan } = await context.list();
  const now = Date.now();
  const found = sessions.find(({ process }) => process.pid === pid);
  if (!found) {
    // One that `--idle` chose has left by itself, or with the session that started it.
    return {
      isDone: idleMs !== undefined,
      lines: [`${pid} is not an open agent session of yours. See: mac-pressure sessions`],
    };
  }
  const others = sessions.filter((other) => other !== found);
  const session = withHookFacts(home, found, others);
  const refused = (why: string): Closing => ({ isDone: false, lines: [`Not closing ${titleOf(session)}: ${why}.`] });
  const unlessForced = (why: string): Closing => refused(`${why}${caller.isAgent ? '' : '. --force closes it anyway'}`);

  const objection = objectionTo(session, context, options);
  if (objection) return refused(objection);
  if (idleMs !== undefined && !isIdleFor(session, idleMs, now))
    return refused(`it has not been idle for ${formatDuration(idleMs)}`);
  const plan = planClose(session.process, scan);
  const work = force ? undefined : await workOf(session, others, plan, now, context.sampleCpu);
  if (work) return unlessForced(`it is working: ${work}`);
  if (plan.endangered.length > 0 && (!force || caller.isAgent)) return unlessForced(wouldEndText(plan.endangered));
  if (plan.killedOutright.length > 0 && !force) return unlessForced(wouldKillText(plan.spared));
  const ancestors = new ProcessTree(scan.processes).ancestorsOf(session.process);
  const unit = context.supervised?.find((one) => [session.process, ...ancestors].some(({ pid }) => pid === one.pid));
  // A supervised client's 0 would keep it down, and a forced one may be at work.
  const exitSignal = force || unit ? undefined : exitSignalOf(session, scan);
  const script = findThwartedScript(session.process, ancestors);
  const effect = exitSignal ? 'take that for success, and run its next steps' : 'see a failure and skip its next steps';
  // Only the person who names a session can mean what follows it, as a push, to happen now.
  const isAsByExit = exitSignal && !caller.isAgent && idleMs === undefined;
  if (script && !force && !isAsByExit) return unlessForced(`its script, ${namesOf([script])}, would ${effect}`);
  if (session.isUnsaved && !force) return unlessForced(UNSAVED_TEXT);
  if (!force && isSuspended(pid, kernel)) return unlessForced(SUSPENDED_TEXT);
  const [obstacle] = findObstacles([session.process], kernel);
  if (obstacle) return refused(OUTCOME_TEXT[obstacle]);

  const isThreadWanted = options.handOver || context.config.continuity.enabled;
  let thread = isThreadWanted ? threadOfSession(home, session, now) : undefined;
  if (options.needsThread && !thread) return refused('it has no thread that could be saved');
  try {
    if (thread && !dryRun) {
      writeThread(home, thread);
      offerHandover(home, thread);
    }
  } catch (error) {
    if (!force) return unlessForced(`its thread cannot be saved (${printable(messageOf(error))})`);
    thread = undefined;
  }
  if (!dryRun) logTargets(home, plan.signalled);
  const stop = dryRun ? undefined : session.backgroundStop;
  // A daemon stops its session with TERM, so a client that must not get TERM is killed first.
  if (stop) await killOutright(plan, kernel);
  const mayReturn = stop && !(await context.stopBackground(stop));
  const awaitEnd = dryRun ? undefined : (await Patience.for(plan.signalled, [], kernel)).awaitEnd;
  if (exitSignal && !dryRun && !stop) {
    signalAll([session.process], exitSignal, kernel);
    await awaitExits([session.process], LEAVING_MS, kernel);
  }
  const result = await executePlan(plan, { dryRun, kernel, graceMs: EXIT_MS, awaitEnd });
  const [headline = '', ...details] = reportOf(session, result, dryRun);
  if (!dryRun) {
    if (thread && !result.ended.includes(session.process)) endHandover(home, thread);
    const text = `${headline} ${details.join('. ')}`;
    const fields = { pid, client: session.client, byAgent: caller.isAgent };
    if (!options.isLoggedByCaller) logEvent(home, 'session-closed', text, fields);
  }
  if (script && exitSignal) details.push(`Its script goes on, as when you leave it yourself: ${namesOf([script])}`);
  if (mayReturn) {
    const command = [stop.command, ...stop.args].join(' ');
    details.push(`${clientTitle(session.client)} will start it again. To stop it for good: ${command}`);
  }
  if (unit && !isAnothers(found, sessions)) details.push(supervisedLine(unit.name));
  if (isThreadWanted) details.push(threadLine(home, thread, dryRun));
  details.push(session.isUnsaved ? `For good: ${UNSAVED_TEXT}.` : `Resume it with: ${resumeCommand(session)}`);
  return {
    isDone: result.failed.length === 0 && !mayReturn,
    lines: [headline, ...details.map((line) => `  ${line}`)],
    closed: { headline, resumeCommand: resumeCommand(session) },
  };
}
