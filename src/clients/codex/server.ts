// Codex's terminal sessions share one background server, which holds all their threads and runs their commands. It is
// the child of whichever session started first, and must not end with that one.

import { join } from 'node:path';
import type { ProcessReading } from '../../core/snapshot.ts';
import { KiB } from '../../core/units.ts';
import { clientFolder } from '../../sessions/folders.ts';
import { tokenOf } from '../../sessions/ownership/markers.ts';
import { pathWord } from '../../sessions/resume.ts';
import type { SessionDetail } from '../../sessions/scan.ts';
import type { OpenSession } from '../../sessions/session.ts';
import { codexSessionId, newestFirst } from '../../sessions/transcripts.ts';
import type { Machine } from '../../sessions/tree.ts';
import { tryReadJson, tryReadStart } from '../../store/files.ts';

export const isSharedServer = ({ servedTranscripts }: SessionDetail): boolean => !!servedTranscripts;

const headerOf = (transcript: string): string => tryReadStart(transcript, 16 * KiB) ?? '';
const isIn = (header: string, cwd: string | undefined): boolean => header.includes(`"cwd":${JSON.stringify(cwd)}`);
const isServed = ({ client, transcript, isSharedServer }: OpenSession): boolean =>
  client === 'codex' && !transcript && !isSharedServer;

/** All that the server has started, but for its MCP servers. */
function commandsOf(server: SessionDetail, { processes }: Machine): ProcessReading[] {
  const isMcp = (one: ProcessReading): boolean =>
    !one.thread && (one.kind === 'mcp' || server.mcpServers.some(({ pid }) => pid === one.pid));
  return processes.filter((one) => one.owner === server.pid && !one.zombie && !isMcp(one));
}

/** Only for the server that this command reaches, and only while it holds nothing. An app's or an editor's has none. */
export function stopCommandOf(server: SessionDetail, machine: Machine): string | undefined {
  const folder = clientFolder('codex', server.variables);
  const managed = tryReadJson(join(folder, 'app-server-daemon', 'daemon.pid')) as { pid?: number } | null | undefined;
  const isInUse =
    machine.sessions.some(({ client, thread }) => client === 'codex' && !thread) ||
    !!server.servedTranscripts?.length ||
    commandsOf(server, machine).length > 0;
  if (managed?.pid !== server.pid || isInUse) return undefined;
  return `CODEX_HOME=${pathWord(folder)} codex app-server daemon stop`;
}

/**
 * What the servers run for a terminal session: the threads of its folder, or else any that no other session explains.
 * A server ends a thread, with the commands that still hang from it, about a minute after its terminal has left.
 */
function servedFor(session: OpenSession, sessions: OpenSession[], machine: Machine): OpenSession['served'] {
  const servers = machine.details.filter(isSharedServer);
  const all = servers.flatMap(({ servedTranscripts = [] }) => servedTranscripts);
  const headers = new Map(all.map((path) => [path, headerOf(path)]));
  const isOf = ({ cwd }: OpenSession, path: string): boolean => isIn(headers.get(path) ?? '', cwd);
  const here = all.filter((path) => isOf(session, path));
  const isExplained = (path: string): boolean => sessions.some((one) => isServed(one) && isOf(one, path));
  const transcripts = here.length > 0 ? here : all.filter((path) => !isExplained(path));
  const theirs = all.filter((path) => !transcripts.includes(path)).map((path) => tokenOf(codexSessionId(path) ?? ''));
  const commands = servers.flatMap((server) => commandsOf(server, machine));
  const attached = new Set(servers.map(({ pid }) => pid));
  for (const pid of attached) for (const one of commands) if (one.ppid === pid) attached.add(one.pid);
  return {
    transcripts,
    commands: commands.filter(({ pid, thread = '' }) => attached.has(pid) && !theirs.includes(thread)),
  };
}

/** Gives a terminal session its thread from the server's, by folder. With two in one folder that would be a guess. */
export function withServedThread(session: OpenSession, sessions: OpenSession[], machine: Machine): OpenSession {
  if (!isServed(session)) return session;
  const { cwd, process } = session;
  const served = servedFor(session, sessions, machine);
  const written = newestFirst(served?.transcripts ?? []).filter(({ modifiedAt }) => modifiedAt >= process.startedAt);
  const lastActiveAt = written[0]
    ? Math.max(session.lastActiveAt ?? 0, Math.round(written[0].modifiedAt))
    : session.lastActiveAt;
  const isAlone = sessions.filter((one) => isServed(one) && one.cwd === cwd).length === 1;
  // A front end's source is a word, and a subagent's is an object that names its parent.
  const isPersons = (header: string): boolean => isIn(header, cwd) && !header.includes('"source":{');
  const own = isAlone ? written.find(({ path }) => isPersons(headerOf(path))) : undefined;
  return { ...session, served, lastActiveAt, transcript: own?.path, sessionId: own && codexSessionId(own.path) };
}
