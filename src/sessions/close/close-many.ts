// `sessions close`: chooses the sessions, and closes one after another.

import type { StopCommand } from '../../clients/sessions.ts';
import { type Caller, isIdleFor } from '../../core/session.ts';
import { formatDuration, SECOND_MS } from '../../core/units.ts';
import { realKernel } from '../../process/end/kernel.ts';
import { processTable } from '../../process/table.ts';
import type { Config } from '../../store/config/schema.ts';
import type { Home } from '../../store/home.ts';
import { findCaller } from '../command-caller.ts';
import { pruneThreads } from '../continuity/store.ts';
import { listSessions } from '../list.ts';
import type { OpenSession } from '../open-session.ts';
import { type CloseContext, type CloseOptions, closeSession } from './close.ts';
import { sampleCpu } from './working.ts';

async function stopBackground({ command, args, env }: StopCommand): Promise<boolean> {
  // Loaded here, since `sessions` seldom needs it.
  const { execa } = await import('execa');
  const { failed } = await execa(command, args, { env, stdio: 'ignore', timeout: 30 * SECOND_MS, reject: false });
  return !failed;
}

/** The real machine, as `sessions close` sees it. */
export async function realCloseContext(home: Home, config: Config, caller?: Caller): Promise<CloseContext> {
  return {
    home,
    config,
    caller: caller ?? (await findCaller(home)),
    ancestors: processTable.readAncestors(process.pid).map(({ pid }) => pid),
    list: () => listSessions(home, { isForEnding: true }),
    sampleCpu: (processes) => sampleCpu(home, processes),
    stopBackground,
    kernel: realKernel,
  };
}

/** The idlest first, so that the thread which was used last is the first to be picked up. Never the caller's own. */
export function idleSessions(
  sessions: OpenSession[],
  idleMs: number,
  { ancestors }: CloseContext,
  now: number,
): number[] {
  return sessions
    .filter((session) => isIdleFor(session, idleMs, now) && !ancestors.includes(session.process.pid))
    .sort((a, b) => (a.lastActiveAt ?? 0) - (b.lastActiveAt ?? 0))
    .map(({ process }) => process.pid);
}

/** One refusal does not stop the rest. Returns whether all are closed. */
export async function closeSessions(pids: number[], context: CloseContext, options: CloseOptions): Promise<boolean> {
  if (pids.length === 0) console.log(`No session has been idle for ${formatDuration(options.idleMs ?? 0)}.`);
  if (!options.dryRun) pruneThreads(context.home, context.config.continuity, Date.now());
  let areAllDone = true;
  for (const pid of new Set(pids)) {
    const { isDone, lines } = await closeSession(pid, context, options);
    (isDone ? console.log : console.error)(lines.join('\n'));
    areAllDone &&= isDone;
  }
  return areAllDone;
}
