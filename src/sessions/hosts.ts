// Some clients' terminal sessions share one server, a host, which holds their transcripts and runs their commands.
// Nothing ties a terminal to its conversation there, so this goes by the working folder.
import { resolve } from 'node:path';
import { CLIENTS, placeOf } from '../clients/index.ts';
import { readInvocation } from '../clients/invocation.ts';
import { newestFirst } from '../clients/transcripts.ts';
import { tryLook } from '../core/errors.ts';
import { isClientsServer } from '../core/kinds.ts';
import { once } from '../core/once.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { MINUTE_MS, SECOND_MS } from '../core/units.ts';
import { readProcess } from '../process/identity.ts';
import { ProcessTree } from '../process/tree.ts';
import { tryStat } from '../store/files.ts';
import type { Scan } from './one-off-scan.ts';
import type { OpenSession } from './open-session.ts';
import { threadOfTranscript } from './ownership/marks.ts';
import { projectName, type ScannedSession } from './scanned-session.ts';

/** By then a host has unloaded an idle conversation that its terminal has left. */
const UNLOADED_AFTER_MS = 2 * MINUTE_MS;
/** A terminal draws what its conversation writes, but Linux notes that only every 8 s. */
const DRAWN_WITHIN_MS = 15 * SECOND_MS;

/** All that the host has started, but for its MCP servers. */
const commandsOf = (host: ScannedSession, { processes }: Scan): ProcessReading[] =>
  processes.filter((one) => one.owner === host.pid && !one.zombie && (!!one.thread || !isClientsServer(one)));

/** Those that still hang from the host, which it ends with their conversation. */
function attachedCommandsOf(host: ScannedSession, scan: Scan): ProcessReading[] {
  const commands = commandsOf(host, scan);
  return new ProcessTree(commands).withDescendants(commands.filter(({ ppid }) => ppid === host.pid));
}

/** Only while the host holds nothing, and no session of its client is open. */
export function stopCommandOf(host: ScannedSession, scan: Scan): string | undefined {
  const isInUse =
    scan.sessions.some(({ client, thread }) => client === host.client && !thread) ||
    !!host.hostedTranscripts?.length ||
    commandsOf(host, scan).length > 0;
  const place = placeOf(host.client, host.variables);
  return isInUse ? undefined : CLIENTS[host.client].sessions.host?.stopCommand(host.pid, place);
}

const readWords = ({ pid, client }: ScannedSession): string[] =>
  tryLook(() => readInvocation(pid, CLIENTS[client].command).words) ?? [];

/** Moves a terminal to the folder that it was told to work in. That is unknown if it cannot be found. */
export function inToldFolder(session: ScannedSession, wordsOf = readWords): ScannedSession {
  const { host } = CLIENTS[session.client].sessions;
  const told = session.isHost || session.transcript ? undefined : host?.folderIn(wordsOf(session));
  if (!told || !session.cwd) return session;
  const cwd = resolve(session.cwd, told);
  return tryStat(cwd)?.isDirectory() ? { ...session, cwd, project: projectName(cwd) } : { ...session, cwd: undefined };
}

/** After Ctrl-Z a client draws nothing, whatever its conversation does. */
const hasTerminal = (pid: number): boolean => !!tryLook(() => readProcess(pid))?.isForeground;

/** Adds what the hosts hold and run for a session that has no transcript of its own. */
export function withHostedThread(
  session: OpenSession,
  sessions: OpenSession[],
  scan: Scan,
  canDraw = hasTerminal,
): OpenSession {
  const { client, cwd, process } = session;
  const { sessions: support, transcripts: format } = CLIENTS[client];
  const terminals = sessions.filter((one) => one.client === client && !one.transcript && !one.isHost);
  if (!support.host || !terminals.includes(session)) return session;

  const hosts = scan.details.filter((one) => one.isHost && one.client === client);
  const all = hosts.flatMap(({ hostedTranscripts = [] }) => hostedTranscripts);
  const headers = new Map(all.map((path) => [path, support.host?.readHeader(path)]));
  const isOf = (one: OpenSession, path: string): boolean => !!headers.get(path)?.isIn(one.cwd);

  const mains = all.filter((path) => !headers.get(path)?.isSubagent);
  const surplusAt = (one: OpenSession): number =>
    mains.filter((path) => isOf(one, path)).length - terminals.filter((other) => other.cwd === one.cwd).length;

  // One that has no more conversations in its folder than terminals is taken to hold those that began in its time.
  const holds = (one: OpenSession, path: string): boolean =>
    isOf(one, path) && !headers.get(path)?.beganBefore(one.process.startedAt) && surplusAt(one) <= 0;

  // A terminal can switch to a conversation of any folder. The one that it left is then a spare, until it is unloaded.
  const loaded = Math.max(all.length, support.host.countLoaded(placeOf(client, session.variables)));
  const hasSpare = loaded - (all.length - mains.length) > terminals.length;
  const quietSince = session.lastActiveAt ?? Number.POSITIVE_INFINITY;
  const isQuiet = Date.now() - quietSince > UNLOADED_AFTER_MS;
  const hasStayed = surplusAt(session) >= 0 && (!hasSpare || isQuiet);
  const wouldDraw = once(() => canDraw(process.pid));
  // It answers for its folder's conversations. So it does for the rest, but for those that have gone on without it, or
  // that another terminal holds while it has stayed.
  const isAnothers = (path: string): boolean =>
    (tryStat(path)?.mtimeMs ?? 0) > quietSince + DRAWN_WITHIN_MS && wouldDraw()
      ? surplusAt(session) >= 0 || terminals.some((one) => isOf(one, path))
      : hasStayed && terminals.some((one) => holds(one, path));
  const transcripts = all.filter((path) => isOf(session, path) || !isAnothers(path));
  const theirs = all.filter((path) => !transcripts.includes(path)).map((path) => threadOfTranscript(client, path));
  const commands = hosts
    .flatMap((host) => attachedCommandsOf(host, scan))
    .filter(({ thread = '' }) => !theirs.includes(thread));

  const written = newestFirst(transcripts).filter(({ modifiedAt }) => modifiedAt >= process.startedAt);
  const lastActiveAt = written[0]
    ? Math.max(session.lastActiveAt ?? 0, Math.round(written[0].modifiedAt))
    : session.lastActiveAt;
  // With two terminals in one folder, to name its own transcript would be a guess.
  const isAlone = terminals.filter((one) => one.cwd === cwd).length === 1;
  const own = written.find(({ path }) => isAlone && isOf(session, path) && mains.includes(path))?.path;
  const isLatest = own === written.find(({ path }) => mains.includes(path))?.path;
  const sessionId = own && hasStayed && isLatest ? format?.sessionIdOf(own) : undefined;
  return { ...session, served: { transcripts, commands }, lastActiveAt, transcript: own, sessionId };
}
