import type { ClientId } from '../../clients/index.ts';
import { type Markers, markedClients, markedPid, sameMark, sameMarks } from './markers.ts';
import { type Member, type Session, servesOthers } from './member.ts';

/** What is known beyond the process in question. */
export interface Evidence {
  /** Living sessions, and those that ended lately. */
  sessions: Session[];
  members: Map<number, Member>;
  /** Living multiplexers, editors and the like that carry marks. */
  markPassers(): Member[];
}

/** Start times have whole seconds on macOS. */
const START_SLACK_MS = 1000;

const wasOpenAt = ({ startedAt, endedAt = Number.POSITIVE_INFINITY }: Session, at: number): boolean =>
  startedAt <= at && at <= endedAt + START_SLACK_MS;

const isInside = (folder: string | undefined, outer: string | undefined): boolean =>
  folder !== undefined && outer !== undefined && `${folder}/`.startsWith(`${outer}/`);

function sessionWithPid(
  client: ClientId,
  pid: number,
  { process }: Member,
  { sessions, members }: Evidence,
): Session | undefined {
  const known = sessions.findLast((session) => session.pid === pid && session.startedAt <= process.startedAt);
  if (known) return known.client === client ? known : undefined;
  // It may be a client that we do not recognise. To call that one ended would offer its work for the kill.
  const holder = members.get(pid)?.process;
  if (holder && !holder.zombie && holder.startedAt <= process.startedAt) return undefined;
  return { pid, client, startedAt: 0, endedAt: 0, tokens: [] };
}

/** The session that left this client's mark. */
function sessionOfMark(client: ClientId, member: Member, markers: Markers, evidence: Evidence): Session | undefined {
  const token = markers.tokens[client];
  const ofClient = evidence.sessions.filter((session) => session.client === client);
  const open = ofClient.filter((session) => wasOpenAt(session, member.process.startedAt));
  // A resumed session has the id of the one before it, so prefer the one that was open at the time.
  const hasToken = (session: Session): boolean =>
    !!token && session.tokens.includes(token) && session.startedAt <= member.process.startedAt;
  const byToken = open.findLast(hasToken) ?? ofClient.findLast(hasToken);
  const pid = markedPid(client, markers);
  // An MCP server gets its session's id but not its PID. A PID that the session itself inherited names one further out.
  if (pid && pid !== markedPid(client, byToken?.markers)) return sessionWithPid(client, pid, member, evidence);
  if (byToken) return byToken;
  // A host's conversations are told apart by the id itself, so to file a stray id under it makes nothing anyone's own.
  const host = token ? open.find(({ isHost, endedAt }) => isHost && endedAt === undefined) : undefined;
  if (host) return host;
  // Nothing names the session. A command may run in any folder, so the folder cannot choose between two.
  const [only] = open;
  const isFitting = open.length === 1 && isInside(member.folder, only?.folder);
  return isFitting && !(token && only?.tokens.length) ? only : undefined;
}

/** Whether the marks went through a multiplexer or an editor on their way from this session. */
function wasHandedOn(session: Session, markers: Markers, evidence: Evidence): boolean {
  if (session.markers) return session.markers.surroundings !== markers.surroundings;
  return evidence
    .markPassers()
    .some(({ markers: held }) => held && sameMarks(held, markers) && held.surroundings !== markers.surroundings);
}

/**
 * The owner of a process whose ancestry was not seen. With marks of several clients, the nearest session is the one
 * that inherited all the others. When that cannot be shown, there is no owner.
 */
export function ownerByMarks(member: Member, evidence: Evidence): Session | undefined {
  const { markers } = member;
  if (!markers) return undefined;
  const clients = markedClients(markers);
  for (const client of clients) {
    const session = sessionOfMark(client, member, markers, evidence);
    if (!session || session === member.session) continue;
    const inherited = session.markers;
    const isNearest = clients.every((other) => other === client || (inherited && sameMark(other, inherited, markers)));
    if (isNearest) return wasHandedOn(session, markers, evidence) ? undefined : session;
  }
  return undefined;
}

/** By its nature, since it may be asked before the process has been given its role. */
export const passesMarksOn = ({ nature, markers }: Member): boolean =>
  servesOthers(nature) && markers !== undefined && markedClients(markers).length > 0;
