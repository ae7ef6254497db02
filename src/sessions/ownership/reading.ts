import { isClientOutput } from '../../clients/client-output.ts';
import { couldBeClient } from '../../clients/recognise.ts';
import type { ProcessKind, ProcessReading } from '../../core/snapshot.ts';
import { type Member, servesOthers } from './member.ts';

/** Accounts below this are the system's own, on both macOS and Linux. */
const FIRST_PERSON_UID = 500;

/** An owner makes a process killable, so it is withheld wherever that could be wrong. */
function ownerPid({ owner, process, role, markers }: Member, members: Map<number, Member>): number | undefined {
  if (!owner || servesOthers(role) || (!markers && couldBeClient(process.name))) return undefined;
  // A PID cannot tell an ended session from a living one that has the same, and is older than the process.
  const namesake = owner.endedAt === undefined ? undefined : members.get(owner.pid)?.session;
  return namesake && namesake.startedAt <= process.startedAt ? undefined : owner.pid;
}

const listens = (ties: Member['ties']): boolean => !!ties?.sockets.some(({ peerPort }) => !peerPort);

function kindOf(
  { process: { pid, uid }, role, nature, ties, isUnclaimed }: Member,
  isOwned: boolean,
  ownUid: number,
): ProcessKind {
  if (isUnclaimed) return 'host';
  // An unknown program takes its kind from the test that started it, but may well be a daemon that others now use.
  if (role.kind === 'test' && (nature.kind === 'other' ? listens(ties) : ties?.hasOutsideClient)) return 'server';
  // A name or a place in the tree proves little. What served only its client reads from that client's pipe.
  if (ties && (role.kind === 'mcp' || nature.isLanguageServer)) return ties.input === 'pipe' ? 'mcp' : 'other';
  const isDaemon = role.kind === 'other' && !isOwned && (pid === 1 || (uid !== ownUid && uid < FIRST_PERSON_UID));
  return isDaemon ? 'system' : role.kind;
}

/**
 * Output that is being kept in a file marks a job. Tests and shells often only log, so for them it counts after
 * `setsid`, and where `nohup` leaves no trace, as in Node or on a Mac.
 */
function seemsDetached({ isDetached, markers, owner, role, ties }: Member): boolean {
  if (isDetached || ties === null) return true;
  if (ties?.output === undefined || isClientOutput(ties.output)) return false;
  const isTraceless = markers?.ignoresHangup === undefined || !!owner?.markers?.ignoresHangup;
  return isTraceless || !!markers?.isUnderSetsid || (role.kind !== 'test' && role.kind !== 'shell');
}

/** All that a snapshot says of a process. Snapshots share it while it holds, which spares the garbage collector. */
export function readingOf(member: Member, members: Map<number, Member>, ownUid: number): ProcessReading {
  const { process, role, ties, told } = member;
  const { tool } = role;
  const owner = member.owner && ownerPid(member, members);
  const kind = kindOf(member, !!owner, ownUid);
  const detached = seemsDetached(member) || undefined;
  const before = told?.process === process && told.ties === ties ? told.reading : undefined;
  if (before?.kind === kind && before.tool === tool && before.owner === owner && before.detached === detached)
    return before;

  const { pid, ppid, pgid, uid, startedAt, name, identity, cpuSeconds, memoryBytes } = process;
  const reading = {
    pid,
    ppid,
    pgid,
    uid,
    startedAt,
    name,
    identity,
    cpuSeconds,
    memoryBytes,
    kind,
    tool,
    owner,
    thread: owner ? member.thread : undefined,
    ownerGuessed: owner ? member.isGuessed : undefined,
    detached,
    listens: listens(ties) || undefined,
    ioBytes: kind === 'shell' ? ties?.ioBytes : undefined,
    hasInput: (kind === 'shell' && !!ties?.input) || undefined,
    isScript: member.nature.isScript,
    zombie: process.zombie || undefined,
  };
  member.told = { process, ties, reading };
  return reading;
}
