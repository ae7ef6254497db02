import { logEvent } from '../../host/event-log.ts';
import type { Home } from '../../host/home.ts';
import { OUTCOME_TEXT } from '../../kill/outcome-text.ts';
import { type Ending, isGone, type terminate } from '../../kill/terminate.ts';
import type { Config } from '../../model/config/schema.ts';
import { messageOf } from '../../model/errors.ts';
import { printable } from '../../model/safe-text.ts';
import { CLIENT_TITLES, type ProcessReading } from '../../model/snapshot.ts';
import { formatBytes, formatDuration, plural } from '../../model/units.ts';
import { endHandover, offerHandover, threadPath, writeThread } from '../continuity/store.ts';
import type { Thread } from '../continuity/thread.ts';
import { STOP_SERVER } from './codex-server.ts';
import { threadOfSession, withHookFacts } from './hand-over.ts';
import { resumeCommand } from './resume.ts';
import { idleMsOf, nameOf, type Session } from './session.ts';
import { memoryOf } from './tree.ts';
import { type CpuSampler, workOf } from './working.ts';

export interface Closer {
  isAgent: boolean;
  /** The nearest session above the caller. */
  sessionPid?: number;
  ancestors: number[];
}

export interface CloseOptions {
  dryRun?: boolean;
  /** Also a session that is working, or whose thread cannot be saved. */
  force?: boolean;
  /** Only a session that has been idle for this long. */
  idleMs?: number;
}

export interface CloseContext {
  home: Home;
  config: Config;
  closer: Closer;
  list(): Promise<Session[]>;
  sampleCpu: CpuSampler;
  terminate: typeof terminate;
}

export interface Closing {
  isDone: boolean;
  lines: string[];
}

const titleOf = (session: Session): string => `${CLIENT_TITLES[session.client]} session ${nameOf(session)}`;

export const isIdleFor = (session: Session, idleMs: number, now: number): boolean =>
  session.status !== 'busy' && (idleMsOf(session, now) ?? -1) >= idleMs;

function objectionTo(
  session: Session,
  sessions: Session[],
  { closer, config }: CloseContext,
  force = false,
): string | undefined {
  const { pid } = session.process;
  if (session.isSharedServer)
    return `it is the server that all Codex sessions share. Close those, then: ${STOP_SERVER}`;
  if (closer.ancestors.includes(pid))
    return 'this command runs under it. Leave it with /exit, or close it from another terminal';
  const own = sessions.find(({ process }) => process.pid === closer.sessionPid);
  if (!closer.isAgent || own?.tree.members.some((member) => member.pid === pid)) return undefined;
  if (force) return "only the person may use --force on another's session";
  if (config.sessions.agentsMayClose) return undefined;
  return "an agent may not close another's session. Ask the person to run this, or to set sessions.agentsMayClose";
}

function reportOf(session: Session, endings: Ending<ProcessReading>[], dryRun = false): Closing {
  // Children often leave with their parent, before their own signal.
  const isEnded = (ending: Ending): boolean => (dryRun ? ending.outcome === 'would-end' : isGone(ending));
  const ended = endings.filter(isEnded).map(({ target }) => target);
  const left = endings.filter((ending) => !isEnded(ending) && !isGone(ending));
  const verb = dryRun ? 'Would close' : left.length > 0 ? 'Partly closed' : 'Closed';
  return {
    isDone: left.length === 0,
    lines: [
      `${verb} ${titleOf(session)}: ${plural(ended.length, 'process', 'processes')}, ${formatBytes(memoryOf(ended))}.`,
      ...left.map(({ target, outcome }) => `  ${target.name} ${target.pid}: ${OUTCOME_TEXT[outcome]}`),
      ...session.tree.spared.map(({ name, pid, kind }) => `  Spared: ${name} ${pid} (${kind}), with all below it`),
    ],
  };
}

function threadLine(home: Home, thread: Thread | undefined, dryRun = false): string {
  if (!thread) return '  No thread was saved; the client keeps its own transcript, if it has one.';
  const place = printable(threadPath(home, thread), 4096);
  return `  Thread ${dryRun ? 'would be ' : ''}saved for the next session in that folder: ${place}`;
}

/** Saves the session's thread and ends its tree. Looks afresh, since the last closing may have taken a while. */
export async function closeSession(pid: number, context: CloseContext, options: CloseOptions): Promise<Closing> {
  const { home } = context;
  const { dryRun, force, idleMs } = options;
  const sessions = await context.list();
  const now = Date.now();
  const found = sessions.find(({ process }) => process.pid === pid);
  if (!found) {
    // One that `--idle` chose has left by itself, or with the session that started it.
    return {
      isDone: idleMs !== undefined,
      lines: [`${pid} is not an open agent session of yours. See: mac-pressure sessions`],
    };
  }
  const session = withHookFacts(home, found);
  const refused = (why: string): Closing => ({ isDone: false, lines: [`Not closing ${titleOf(session)}: ${why}.`] });

  const objection = objectionTo(session, sessions, context, force);
  if (objection) return refused(objection);
  if (idleMs !== undefined && !isIdleFor(session, idleMs, now))
    return refused(`it has not been idle for ${formatDuration(idleMs)}`);
  const others = sessions.filter((other) => other !== found);
  const work = force ? undefined : await workOf(session, others, now, context.sampleCpu);
  if (work) return refused(`it is working: ${work}${context.closer.isAgent ? '' : '. --force closes it anyway'}`);
  const [rehearsal] = await context.terminate([session.process], { dryRun: true });
  if (rehearsal && rehearsal.outcome !== 'would-end') return refused(OUTCOME_TEXT[rehearsal.outcome]);

  let thread = threadOfSession(home, session, now);
  try {
    if (thread && !dryRun) {
      writeThread(home, thread);
      offerHandover(home, thread);
    }
  } catch (error) {
    if (!force) return refused(`its thread cannot be saved (${printable(messageOf(error))}). --force closes it anyway`);
    thread = undefined;
  }
  const endings = await context.terminate(session.tree.members, { dryRun });
  const { isDone, lines } = reportOf(session, endings, dryRun);
  if (!dryRun) {
    if (thread && !endings.slice(0, 1).every(isGone)) endHandover(home, thread);
    logEvent(home, 'session-closed', lines[0] ?? '', { pid, client: session.client, byAgent: context.closer.isAgent });
  }
  return { isDone, lines: [...lines, threadLine(home, thread, dryRun), `  Resume it with: ${resumeCommand(session)}`] };
}
