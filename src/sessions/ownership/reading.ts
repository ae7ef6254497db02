// Turns what is known of a process into its row in a snapshot.
import { couldBeClient } from '../../clients/recognise.ts';
import type { ProcessKind } from '../../core/kinds.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { isTestTask } from '../../programs/catalogue.ts';
import { isServerIfListening } from '../../programs/classify.ts';
import { listeningPorts } from './activity.ts';
import { seemsDetached } from './detached.ts';
import { markedPid } from './marks.ts';
import { servesOthers, type TrackedProcess } from './tracked-process.ts';

/** Accounts below this are the system's own, on both macOS and Linux. */
const FIRST_PERSON_UID = 500;

/** An owner makes a process killable, so it is withheld wherever that could be wrong. */
function ownerPid(
  { owner, process, role, marks }: TrackedProcess,
  byPid: Map<number, TrackedProcess>,
): number | undefined {
  if (!owner || servesOthers(role) || (!marks && couldBeClient(process.name))) return undefined;
  // A snapshot names the owner by its PID. If an older, living session has that PID now, it would pass for the owner.
  const namesake = owner.endedAt === undefined ? undefined : byPid.get(owner.pid)?.asOwner;
  return namesake && namesake.startedAt <= process.startedAt ? undefined : owner.pid;
}

const portsOf = ({ io, listensOn }: TrackedProcess): number[] | undefined => listeningPorts(io) ?? listensOn;

const listens = (tracked: TrackedProcess): boolean => !!portsOf(tracked)?.length;

/**
 * A name proves little: `cat ids | python import_mcp_logs.py` is a job. A server was seen as its client's own, or reads
 * from a socket, which clients give their servers and no pipeline has. A client gives its PID only to commands.
 */
function servesItsClient({ io, inputSource, isClientsOwn, owner, marks, program }: TrackedProcess): boolean {
  if (inputSource && inputSource !== 'client') return false;
  if (isClientsOwn) return !io || io.input === 'pipe' || io.input === 'socket';
  const isCommand = program.kind === 'mcp' && !!owner && markedPid(owner.client, marks) === owner.pid;
  return io?.input === 'socket' && !isCommand && !program.isByItsWord;
}

/** It counts as a test only because the task that started it is named as one. */
const isScriptOfTask = ({ role, program }: TrackedProcess): boolean => isTestTask(role) && program.kind === 'other';

function kindOf(tracked: TrackedProcess, isOwned: boolean, ownUid: number): ProcessKind {
  const { process, role, program, io, isUnclaimed } = tracked;
  const { pid, uid } = process;
  if (isUnclaimed) return 'host';
  // A stored `owners.json` may call it an MCP server, and only its command line, which is not stored, shows otherwise.
  if (program.isLanguageServer && role.kind === 'mcp') return 'server';
  // An unknown program takes its kind from the test that started it, but may well be a daemon that others now use.
  if (role.kind === 'test' && (program.kind === 'other' ? listens(tracked) : io?.hasOutsideClient)) return 'server';
  if (io ? role.kind === 'mcp' : isOwned && program.kind === 'mcp')
    return servesItsClient(tracked) ? 'mcp' : listens(tracked) ? 'server' : 'other';
  const isDaemon = role.kind === 'other' && !isOwned && (pid === 1 || (uid !== ownUid && uid < FIRST_PERSON_UID));
  if (isDaemon) return 'system';
  return listens(tracked) && isServerIfListening(role, process.name) ? 'server' : role.kind;
}

/** All that a snapshot says of a process. One that sleeps outside any session, as most do, keeps the same object. */
export function readingOf(tracked: TrackedProcess, byPid: Map<number, TrackedProcess>, ownUid: number): ProcessReading {
  const { process, settled, isRoleFinal, owner, program } = tracked;
  if (settled?.process === process) return settled.reading;
  const reading = newReading(tracked, byPid, ownUid);
  tracked.settled = isRoleFinal && !owner && !program.client ? { process, reading } : undefined;
  return reading;
}

function newReading(tracked: TrackedProcess, byPid: Map<number, TrackedProcess>, ownUid: number): ProcessReading {
  const { process, role, io } = tracked;
  const { pid, ppid, pgid, uid, startedAt, name, identity, cpuSeconds, memoryBytes } = process;
  const owner = ownerPid(tracked, byPid);
  const kind = kindOf(tracked, !!owner, ownUid);
  return {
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
    tool: role.tool,
    owner,
    thread: owner ? tracked.thread : undefined,
    ownerGuessed: owner ? tracked.isGuessed : undefined,
    detached: seemsDetached(tracked) || undefined,
    servesClient: (owner && tracked.program.isLanguageServer && servesItsClient(tracked)) || undefined,
    listens: listens(tracked) || undefined,
    listensOn: portsOf(tracked),
    // A shell that was left is disposable once its counter stands still, so it gets only a counter that misses nothing.
    ioBytes: kind === 'shell' && io ? io.ioBytes : tracked.ioBytes,
    ioCalls: tracked.ioCalls,
    hasInput: (kind === 'shell' && !!io?.input) || undefined,
    mayGoOn: tracked.mayGoOn || undefined,
    isScript: tracked.program.isScript || isScriptOfTask(tracked) || undefined,
    isWorker: tracked.program.isWorker,
    script: kind === 'other' || kind === 'server' ? tracked.script : undefined,
    zombie: process.zombie || undefined,
  };
}
