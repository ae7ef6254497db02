import { logEvent } from '../../host/event-log.ts';
import type { Home } from '../../host/home.ts';
import { OUTCOME_TEXT } from '../../kill/outcome-text.ts';
import { isGone, type terminate } from '../../kill/terminate.ts';
import type { Config } from '../../model/config/schema.ts';
import { messageOf } from '../../model/errors.ts';
import { printable } from '../../model/safe-text.ts';
import { formatDuration } from '../../model/units.ts';
import { endHandover, offerHandover, writeThread } from '../continuity/store.ts';
import { type Closing, reportOf, threadLine, titleOf } from './close-report.ts';
import { STOP_SERVER } from './codex-server.ts';
import { threadOfSession, withHookFacts } from './hand-over.ts';
import { resumeCommand } from './resume.ts';
import { idleMsOf, type Session } from './session.ts';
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
  const others = sessions.filter((other) => other !== found);
  const session = withHookFacts(home, found, others);
  const refused = (why: string): Closing => ({ isDone: false, lines: [`Not closing ${titleOf(session)}: ${why}.`] });

  const objection = objectionTo(session, sessions, context, force);
  if (objection) return refused(objection);
  if (idleMs !== undefined && !isIdleFor(session, idleMs, now))
    return refused(`it has not been idle for ${formatDuration(idleMs)}`);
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
