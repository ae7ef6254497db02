import type { ClientId } from '../../clients/index.ts';
import type { RecognisedProgram } from '../../clients/recognise.ts';
import type { ProcessKind } from '../../core/kinds.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import type { Variables } from '../../process/launch.ts';
import type { ProcessIo } from '../../process/types.ts';
import { isInit, isProcessManager, type KindAndTool } from '../../programs/catalogue.ts';
import { PROTECTED_KINDS } from '../../signals/who-may-end-what.ts';
import type { Marks } from './marks.ts';

/** `terminal` is its client's terminal. `unread` means that its descriptors could not be read. */
export type InputSource = 'client' | 'terminal' | 'elsewhere' | 'unread';

/** A client's process that owns what it starts, living or ended: a session, or a host of several. */
export interface Owner {
  pid: number;
  client: ClientId;
  isHost?: boolean;
  /** Absent for one that ended before the monitor could see it. */
  instanceId?: string;
  startedAt: number;
  endedAt?: number;
  /** The marks that it inherited itself, from any session further out. */
  marks?: Marks;
  /** The hashed session ids that its children were seen to carry. */
  tokens: string[];
  /** These two are private, and are never saved. */
  cwd?: string;
  variables?: Variables;
}

/** One process, and all that has been worked out about it. */
export interface TrackedProcess {
  process: ProcessFacts;
  /** What its own command line says that it is. */
  program: RecognisedProgram;
  /** Absent until its command line and environment have been read. */
  marks?: Marks;
  /** `PWD`, kept only for a process with a mark. */
  cwd?: string;
  /** What it counts as: its program, or what it takes from its parent, as a test's worker does. */
  role: KindAndTool;
  /** The role that it hands down to an unknown program that it starts. */
  workerRole?: KindAndTool;
  /** The parent under which its role was worked out. Under any other it has been adopted, and keeps that role. */
  rolePpid?: number;
  /** Set on a process that is itself a session or a host. */
  asOwner?: Owner;
  /** It is the client behind a launcher. The launcher counts as the session. */
  isInner?: boolean;
  /** It is a spare client process that no conversation has claimed yet. */
  isUnclaimed?: boolean;
  /** The nearest session or host that started it. */
  owner?: Owner;
  /** When its owner is a host: the hashed id of the conversation that started it. */
  thread?: string;
  /** Only the time and the folder point to its owner. A session that came and went unseen would fit as well. */
  isGuessed?: boolean;
  /** It, or what started it, was made to outlive its terminal. */
  isDetached?: boolean;
  /** Nothing shows that it, and what started it, ran without `nohup`. Absent until that can be told. */
  mayHideNohup?: boolean;
  /** It was seen as a client's own child that is no command, or as the program that such a child was started for. */
  isClientsOwn?: boolean;
  /** It runs below a multiplexer, an editor or the like. Those hand their marks to anyone, so its own prove nothing. */
  isStranger?: boolean;
  /** Read once its session has ended or is about to, or beside a search. `null` when that failed. */
  io?: (ProcessIo & { hasOutsideClient?: boolean }) | null;
  script?: string;
  /** For a busy shell that an ended session left: its text shows more to do once its loop ends, or cannot be read. */
  mayGoOn?: boolean;
  /** While it is busy: a counter of what it has read and written. */
  ioBytes?: number;
  ioCalls?: number;
  cpuSecondsAtScan?: number;
  /** The TCP ports on which it listened when last asked. `io` outranks it. */
  listensOn?: number[];
  /** Known only in a scan that is made to end a living session. */
  inputSource?: InputSource;
  /** Its owner, or the lack of one, will not change. */
  isOwnerFinal?: boolean;
  /** Nor will its role, until it runs another program. */
  isRoleFinal?: boolean;
  /** Its last reading, where that depends on nothing but this row of the table. */
  settled?: { process: ProcessFacts; reading: ProcessReading };
}

/** A kind that is never part of a session, whoever started it. An agent can be another's command. */
export const isSharedKind = (kind: ProcessKind): boolean =>
  (PROTECTED_KINDS.has(kind) && kind !== 'agent') || kind === 'app';

/** Serves the person, the system or several sessions, whoever started it. No session owns it or what it starts. */
export const servesOthers = ({ kind, tool }: KindAndTool): boolean => isSharedKind(kind) || isProcessManager(tool);

/** An init process or a subreaper: being its child says nothing about where a process came from. */
export const adoptsOrphans = ({ process, program }: TrackedProcess): boolean =>
  process.pid === 1 || (program.kind === 'system' && isInit(process.name));

type Relative = Pick<TrackedProcess, 'program'> & { process: Pick<ProcessFacts, 'pgid' | 'isFork'> };

/**
 * A launcher and the client that it starts are one session. So are a client and the copy of it that is about to run
 * another program. A client that a command starts leads a group of its own.
 */
export function isInnerClient({ program, process }: Relative, parent: Relative | undefined): boolean {
  if (!parent || !program.client || parent.program.client !== program.client) return false;
  if (process.isFork) return true;
  return (
    !!parent.program.isLauncher && program.kind === 'agent' && !program.isSpare && parent.process.pgid === process.pgid
  );
}
