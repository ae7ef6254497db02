// What burns CPU for nobody: idle sessions, automated browsers that nothing drives, and disposable leftovers.
// A script, a server or a build is never among them, since somebody may be waiting for it however idle its session is.

import { isClientsServer, type ProcessKind } from '../core/kinds.ts';
import { groupBy, sumOf } from '../core/lists.ts';
import { IDLE_AFTER_MS, isIdleFor } from '../core/session.ts';
import { ACTIVE_CORES } from './busy.ts';
import { isAutomatedBrowser, isBuildOrTest, isStartedAgent } from './groups.ts';
import { type WatchedProcess, type WatchedSession, withAncestors } from './observation.ts';

interface Unused {
  /** The idle sessions' own processes, and their MCP servers. */
  sessions: WatchedProcess[];
  browsers: WatchedProcess[];
  leftovers: WatchedProcess[];
}

/** In cores. A command that uses less only waits. One that drives a browser leaves nearly all the work to it. */
const ACTIVE = { command: ACTIVE_CORES, driver: 0.005 };
const COMMAND_KINDS: ReadonlySet<ProcessKind> = new Set(['other', 'shell', 'search']);
const DRIVER_KINDS: ReadonlySet<ProcessKind> = new Set(['other', 'server']);

/** From the top of the browser that a process is part of, down to that process. Empty for any other. */
function browserAbove(watched: WatchedProcess): WatchedProcess[] {
  if (watched.reading.kind !== 'test' && !isAutomatedBrowser(watched)) return [];
  const line = withAncestors(watched);
  return line.slice(0, line.findLastIndex(isAutomatedBrowser) + 1).reverse();
}

function isDriven(top: WatchedProcess): boolean {
  const drives = (above: WatchedProcess): boolean =>
    isBuildOrTest(above) || (DRIVER_KINDS.has(above.reading.kind) && above.cores >= ACTIVE.driver);
  return withAncestors(top).some((above) => above !== top && above.session === top.session && drives(above));
}

function isAtWork(member: WatchedProcess, { pid }: WatchedSession): boolean {
  const isActive = COMMAND_KINDS.has(member.reading.kind) && member.cores >= ACTIVE.command;
  return isActive || isBuildOrTest(member) || isStartedAgent(member, pid);
}

/** It need not have started a browser to be connected to it. A build's helper that sleeps drives nothing. */
const mayDrive = (member: WatchedProcess, { pid }: WatchedSession): boolean =>
  isStartedAgent(member, pid) ||
  ((COMMAND_KINDS.has(member.reading.kind) || isBuildOrTest(member)) && member.cores >= ACTIVE.driver);

export function findUnused(processes: WatchedProcess[], at: number): Unused {
  const isIdle = (session: WatchedSession): boolean => isIdleFor(session, IDLE_AFTER_MS, at);
  // Nothing tells when a conversation under a host was last active, so there its commands decide.
  const mayBeIdle = ({ session }: WatchedProcess): boolean =>
    !!session && (session.ended || isIdle(session) || (!!session.isHosted && session.lastActiveAt === undefined));
  const bySession = [...groupBy(processes.filter(mayBeIdle), ({ session }) => session as WatchedSession)];
  const ofSessionsWithout = (isBusy: typeof isAtWork): WatchedProcess[] =>
    bySession.flatMap(([session, members]) =>
      members.some((one) => !one.reading.zombie && isBusy(one, session) && browserAbove(one).length === 0)
        ? []
        : members,
    );
  const isClosable = ({ session, reading, isKept }: WatchedProcess): boolean =>
    !!session &&
    !session.ended &&
    !session.isHosted &&
    !isKept &&
    (reading.kind === 'agent' || isClientsServer(reading));
  const isForgotten = (watched: WatchedProcess): boolean => {
    const top = (watched.standing === 'command' || watched.standing === 'wanted') && browserAbove(watched)[0];
    return !!top && !isDriven(top);
  };
  return {
    sessions: ofSessionsWithout(isAtWork).filter(isClosable),
    browsers: [...ofSessionsWithout(mayDrive), ...processes.filter(({ session }) => !session)].filter(isForgotten),
    leftovers: processes.filter(({ standing }) => standing === 'disposable'),
  };
}

export function unusedCores(processes: WatchedProcess[], at: number): number {
  const { sessions, browsers, leftovers } = findUnused(
    // Outside a session each process is judged by itself, so one that sleeps adds nothing.
    processes.filter(({ session, cores }) => session || cores > 0),
    at,
  );
  return sumOf([...sessions, ...browsers, ...leftovers], ({ cores }) => cores);
}
