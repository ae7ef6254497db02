import type { ClientId } from '../../clients/index.ts';
import { START_SLACK_MS } from '../../process/facts.ts';
import { isInside } from '../../store/files.ts';
import { type Marks, markedClients, markedPid, sameMark, sameMarks } from './marks.ts';
import { type Owner, servesOthers, type TrackedProcess } from './tracked-process.ts';

/** What is known beyond the process in question. */
export interface Evidence {
  /** Living sessions and hosts, and those that ended lately. */
  owners: Owner[];
  byPid: Map<number, TrackedProcess>;
  /** Living multiplexers, editors and the like that carry marks. */
  markPassers: TrackedProcess[];
}

const wasOpenAt = ({ startedAt, endedAt = Number.POSITIVE_INFINITY }: Owner, at: number): boolean =>
  startedAt <= at && at <= endedAt + START_SLACK_MS;

function ownerWithPid(
  client: ClientId,
  pid: number,
  { process }: TrackedProcess,
  { owners, byPid }: Evidence,
): Owner | undefined {
  const known = owners.findLast((owner) => owner.pid === pid && owner.startedAt <= process.startedAt);
  if (known) return known.client === client ? known : undefined;
  // It may be a client that we do not recognise. If we called it ended, its work would be offered to `--kill`.
  const holder = byPid.get(pid)?.process;
  if (holder && !holder.zombie && holder.startedAt <= process.startedAt) return undefined;
  return { pid, client, startedAt: 0, endedAt: 0, tokens: [] };
}

/** The session that left this client's mark. */
function ownerOfMark(client: ClientId, tracked: TrackedProcess, marks: Marks, evidence: Evidence): Owner | undefined {
  const token = marks.tokens[client];
  const ofClient = evidence.owners.filter((owner) => owner.client === client);
  const open = ofClient.filter((owner) => wasOpenAt(owner, tracked.process.startedAt));
  // A resumed session has the id of the one before it, so prefer the one that was open at the time.
  const hasToken = (owner: Owner): boolean =>
    !!token && owner.tokens.includes(token) && owner.startedAt <= tracked.process.startedAt;
  const byToken = open.findLast(hasToken) ?? ofClient.findLast(hasToken);
  const pid = markedPid(client, marks);
  // An MCP server gets its session's id but not its PID. A PID that the session itself inherited names one further out.
  if (pid && pid !== markedPid(client, byToken?.marks)) return ownerWithPid(client, pid, tracked, evidence);
  if (byToken) return byToken;
  // An unknown id may be given to a living host: only the conversation with that very id will count the process as its own.
  const host = token ? open.find(({ isHost, endedAt }) => isHost && endedAt === undefined) : undefined;
  if (host) return host;
  // Nothing names the session. Guess only if just one was open, since a command may run in any folder.
  const [only] = open;
  const isFitting = open.length === 1 && isInside(tracked.cwd, only?.cwd);
  return isFitting && !(token && only?.tokens.length) ? only : undefined;
}

/** Whether the marks went through a multiplexer or an editor on their way from this session. */
function wasHandedOn(owner: Owner, marks: Marks, evidence: Evidence): boolean {
  if (owner.marks) return owner.marks.surroundings !== marks.surroundings;
  return evidence.markPassers.some(
    ({ marks: held }) => held && sameMarks(held, marks) && held.surroundings !== marks.surroundings,
  );
}

/**
 * The owner of a process whose ancestry was not seen. With marks of several clients, the nearest session is the one
 * that inherited all the others. When that cannot be shown, there is no owner.
 */
export function ownerByMarks(tracked: TrackedProcess, evidence: Evidence): Owner | undefined {
  const { marks } = tracked;
  if (!marks) return undefined;
  const clients = markedClients(marks);
  for (const client of clients) {
    const owner = ownerOfMark(client, tracked, marks, evidence);
    if (!owner || owner === tracked.asOwner) continue;
    const inherited = owner.marks;
    const isNearest = clients.every((other) => other === client || (inherited && sameMark(other, inherited, marks)));
    if (isNearest) return wasHandedOn(owner, marks, evidence) ? undefined : owner;
  }
  return undefined;
}

/** Goes by its program, since it may be asked before the process has been given its role. */
export const passesMarksOn = ({ program, marks }: TrackedProcess): boolean =>
  servesOthers(program) && marks !== undefined && markedClients(marks).length > 0;
