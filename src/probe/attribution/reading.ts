import type { ProcessReading } from '../../model/snapshot.ts';
import { couldBeClient } from '../programs/clients.ts';
import { isHost, type Member } from './member.ts';

/** Accounts below this are the system's own, on both macOS and Linux. */
const FIRST_PERSON_UID = 500;

/** An owner makes a process killable, so it is withheld wherever that could be wrong. */
function ownerPid({ owner, process, nature, role, markers }: Member, members: Map<number, Member>): number | undefined {
  if (!owner || isHost(role) || nature.isShared || (!markers && couldBeClient(process.name))) return undefined;
  // A PID cannot tell an ended session from a living one that has the same, and is older than the process.
  const namesake = owner.endedAt === undefined ? undefined : members.get(owner.pid)?.session;
  return namesake && namesake.startedAt <= process.startedAt ? undefined : owner.pid;
}

/** All that a snapshot says of a process. Snapshots share it while it holds, which spares the garbage collector. */
export function readingOf(member: Member, members: Map<number, Member>, ownUid: number): ProcessReading {
  const { process, role, told } = member;
  const { pid, uid } = process;
  const { tool } = role;
  const owner = member.owner && ownerPid(member, members);
  const isDaemon = role.kind === 'other' && !owner && (pid === 1 || (uid !== ownUid && uid < FIRST_PERSON_UID));
  const kind = isDaemon ? 'system' : role.kind;
  const before = told?.process === process ? told.reading : undefined;
  if (before?.kind === kind && before.tool === tool && before.owner === owner) return before;

  const { ppid, startedAt, name, identity, cpuSeconds, memoryBytes } = process;
  const zombie = process.zombie || undefined;
  const reading = { pid, ppid, uid, startedAt, name, identity, cpuSeconds, memoryBytes, kind, tool, owner, zombie };
  member.told = { process, reading };
  return reading;
}
