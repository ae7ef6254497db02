// Some clients' terminal sessions share one server, a host, which holds their transcripts and runs their commands.
// Nothing ties a terminal to its conversation there, so this goes by the working folder.
import { resolve } from 'node:path';
import { CLIENTS, type ClientId, placeOf } from '../clients/index.ts';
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

/** A conversation that a host holds. */
interface Conversation {
  path: string;
  isSubagent: boolean;
  isInFolderOf(terminal: OpenSession): boolean;
  beganBefore(terminal: OpenSession): boolean;
}

/** One client's terminals, and the conversations that they must be matched with. */
interface Hosted {
  terminals: OpenSession[];
  conversations: Conversation[];
}

function readConversation(client: ClientId, path: string): Conversation {
  const header = CLIENTS[client].sessions.host?.readHeader(path);
  return {
    path,
    isSubagent: !!header?.isSubagent,
    isInFolderOf: ({ cwd }) => !!header?.isIn(cwd),
    beganBefore: ({ process }) => !!header?.beganBefore(process.startedAt),
  };
}

/** How many more main conversations than terminals there are in its folder. */
const surplusAt = (terminal: OpenSession, { terminals, conversations }: Hosted): number =>
  conversations.filter((one) => !one.isSubagent && one.isInFolderOf(terminal)).length -
  terminals.filter(({ cwd }) => cwd === terminal.cwd).length;

/** A terminal can switch to a conversation of any folder. The one that it left is then a spare, until it is unloaded. */
function hasStayedInFolder(terminal: OpenSession, hosted: Hosted): boolean {
  const { client, variables, lastActiveAt } = terminal;
  const { terminals, conversations } = hosted;
  const loaded = Math.max(
    conversations.length,
    CLIENTS[client].sessions.host?.countLoaded(placeOf(client, variables)) ?? 0,
  );
  const hasSpare = loaded - conversations.filter(({ isSubagent }) => isSubagent).length > terminals.length;
  const isQuiet = lastActiveAt !== undefined && Date.now() - lastActiveAt > UNLOADED_AFTER_MS;
  return surplusAt(terminal, hosted) >= 0 && (!hasSpare || isQuiet);
}

/** The conversations that are surely not this terminal's. It answers for the rest, and always for its folder's. */
function conversationsOfOthers(
  terminal: OpenSession,
  hosted: Hosted,
  hasStayed: boolean,
  wouldDraw: () => boolean,
): Conversation[] {
  const { terminals, conversations } = hosted;
  const drawnUntil = (terminal.lastActiveAt ?? Number.POSITIVE_INFINITY) + DRAWN_WITHIN_MS;
  return conversations.filter((one) => {
    if (one.isInFolderOf(terminal)) return false;
    const inItsFolder = terminals.filter(one.isInFolderOf);
    const hasGoneOnWithout = (tryStat(one.path)?.mtimeMs ?? 0) > drawnUntil && wouldDraw();
    if (hasGoneOnWithout) return surplusAt(terminal, hosted) >= 0 || inItsFolder.length > 0;
    // A terminal with no surplus in its folder is taken to hold the conversations that began there in its time.
    return hasStayed && inItsFolder.some((other) => !one.beganBefore(other) && surplusAt(other, hosted) <= 0);
  });
}

/** Adds what the hosts hold and run for a session that has no transcript of its own. */
export function withHostedThread(
  session: OpenSession,
  sessions: OpenSession[],
  scan: Scan,
  canDraw = hasTerminal,
): OpenSession {
  const { client, cwd, process } = session;
  const terminals = sessions.filter((one) => one.client === client && !one.transcript && !one.isHost);
  if (!CLIENTS[client].sessions.host || !terminals.includes(session)) return session;

  const hosts = scan.details.filter((one) => one.isHost && one.client === client);
  const conversations = hosts
    .flatMap((host) => host.hostedTranscripts ?? [])
    .map((path) => readConversation(client, path));
  const hosted = { terminals, conversations };
  const hasStayed = hasStayedInFolder(session, hosted);
  const theirs = conversationsOfOthers(
    session,
    hosted,
    hasStayed,
    once(() => canDraw(process.pid)),
  );
  const theirThreads = theirs.map(({ path }) => threadOfTranscript(client, path));
  const transcripts = conversations.filter((one) => !theirs.includes(one)).map(({ path }) => path);
  const commands = hosts
    .flatMap((host) => attachedCommandsOf(host, scan))
    .filter(({ thread = '' }) => !theirThreads.includes(thread));

  const written = newestFirst(transcripts).filter(({ modifiedAt }) => modifiedAt >= process.startedAt);
  const lastActiveAt = written[0]
    ? Math.max(session.lastActiveAt ?? 0, Math.round(written[0].modifiedAt))
    : session.lastActiveAt;
  const mains = written.flatMap(({ path }) => conversations.find((one) => one.path === path && !one.isSubagent) ?? []);
  // With two terminals in one folder, to name its own transcript would be a guess.
  const isAlone = terminals.filter((one) => one.cwd === cwd).length === 1;
  const own = mains.find((one) => isAlone && one.isInFolderOf(session));
  const sessionId =
    own && hasStayed && own === mains[0] ? CLIENTS[client].transcripts?.sessionIdOf(own.path) : undefined;
  return { ...session, served: { transcripts, commands }, lastActiveAt, transcript: own?.path, sessionId };
}
