// All that can be asked about processes, whatever the system. `linux/table.ts` and `darwin/table.ts` answer it.
import type { ProcessFacts } from './facts.ts';
import type { Launch, WantedVariables } from './launch.ts';

export interface OpenFile {
  pid: number;
  path: string;
  deleted: boolean;
  /** A path that reaches the file even when it is deleted, where the system has one. */
  handle?: string;
  /** Given where there is no handle to ask. */
  bytes?: number;
  device?: number;
}

/** One without a peer listens. */
export interface TcpSocket {
  port: number;
  peerPort?: number;
}

/** A socket's claim on a port. A closed one keeps it for a while (TIME_WAIT), and no process holds that. */
export interface PortUse extends TcpSocket {
  isClosed?: boolean;
  pid?: number;
}

/** What a process reads from and writes to, which may show that somebody still wants it. */
export interface ProcessIo {
  sockets: TcpSocket[];
  /** What its standard input is, unless a terminal or nothing. */
  input?: 'pipe' | 'socket' | 'file';
  /** Names the pipe or socket that is its standard input. */
  inputId?: string;
  /** The pipes that it holds besides its standard streams, each named as the `inputId` of a process that reads it. */
  pipeIds?: string[];
  /** Its standard input is a terminal, or it has opened its own, as a pager does. */
  readsTerminal?: boolean;
  /** The file that its standard output goes to. */
  output?: string;
  /** The file that its standard error goes to. */
  errors?: string;
  /** Linux: its standard output is `/dev/null`. */
  discardsOutput?: boolean;
  /** The files that it writes while its standard output is a nameless one. pytest keeps its real output among them. */
  hiddenOutputs?: string[];
  /** Linux: a counter of what it and its finished children have read and written. */
  ioBytes?: number;
}

/** A process that has this pipe as one of its standard streams. */
export interface PipeEnd {
  pid: number;
  pipe: string;
  isInput: boolean;
}

/** The signals by which a terminal, a person or a service manager asks a process to end. */
export const ENDING_SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];

export interface TreeUsage {
  bytes: number;
  /** Sizes of different kinds cannot be compared. */
  kind: 'proportional' | 'resident' | 'footprint';
  stoppedPids: number[];
  /** One of them has been asked to end, and cannot while it is stopped. */
  hasEndPending: boolean;
}

/** How much a reading may cost: with either of these set, it is worth more work. */
export interface Effort {
  /** Somebody waits for this very reading: nothing may be put off. */
  now: boolean;
  /** The light is YELLOW or RED. */
  lit: boolean;
  /** The machine is so quiet that no process can have got busy. A scan may pass over those that sleep, but for these. */
  quiet?: { exceptPids: ReadonlySet<number> };
}

/** Which processes have come and gone since the last scan. */
export interface Turnover {
  /** `parentName` is read afresh, since the parent may run another program by now. */
  started: { name: string; ppid: number; parentName?: string }[];
  /** At least those that were asked about. */
  endedPids: number[];
}

/** Hears why a reading failed. */
export type OnFault = (probe: string, error: unknown) => void;

export interface IoCounters {
  bytes: number;
  /** The reads and writes that moved them. */
  calls?: number;
  /** Linux: those of the bytes that were written. */
  written?: number;
}

/**
 * A method throws when it may not look, as in a sandbox, which never means that a process is gone. Those that return
 * a promise do not block, and are the only ones that the monitor's loop calls.
 */
export interface ProcessTable {
  /** Our own effective user. */
  readonly uid: number;
  /** What the last scan counted against the system's limits: threads on Linux, processes on a Mac. */
  readonly counted?: { all: number; ofUser: number };

  /** The parts of an instance id that all processes in this table share. */
  readScope(): { boot: string; pidNamespace: string };
  /** Leaves out those that are gone. */
  read(pids: number[]): ProcessFacts[];
  /** Every process, without kernel threads. On a Mac, with resident sizes. */
  list(): ProcessFacts[];
  /** The same for a caller that comes again and again. On a Mac, with footprints. */
  scan(effort: Effort): Promise<ProcessFacts[]>;
  /** Far cheaper than a scan. A Mac has no such way. */
  readTurnover?(watchedPids: number[]): Turnover | undefined;
  /** Nearest first, as far as they can be seen. */
  readAncestors(pid: number): ProcessFacts[];

  /** By PID. One that is left out should be asked for again later: unless it is urgent, a Mac asks once a minute. */
  readLaunches(processes: ProcessFacts[], wanted: WantedVariables, isUrgent: boolean): Promise<Map<number, Launch>>;
  /** The same without the variables, in the order given. */
  readCommands(processes: ProcessFacts[]): Launch[];
  /** All of them, however long. A Mac joins them with spaces, so there one may be a word from inside another. */
  readArguments(pid: number): { argv: string[]; isExact: boolean };
  /** As `NAME=VALUE`, in Latin-1, which keeps every byte. Empty where it cannot be read exactly, as on a Mac. */
  readEnvironment(pid: number): string[];
  /** For an ASCII value without spaces. `undefined` also where the environment is hidden. */
  readVariable(pid: number, name: string): string | undefined;
  /** A Mac does not say, so there it is always false. */
  ignoresSignal(pid: number, name: NodeJS.Signals): boolean;
  /** It catches or ignores the signal, or that cannot be told, as on a Mac. */
  mayHandleSignal(pid: number, name: NodeJS.Signals): boolean;
  /** What these hold together, with shared pages counted once, and which of them are stopped. */
  readUsage(tree: ProcessFacts[], isSwapping: boolean): TreeUsage;

  /** Working folders, by PID. */
  readFolders(pids: number[]): Promise<Map<number, string>>;
  /** One of them, on a Mac. Linux has a path to it. */
  readFolder?(pid: number): string | undefined;
  /** Regular files that these processes hold open for writing, or hold although they are deleted. */
  readOpenFiles(pids: number[]): Promise<OpenFile[]>;
  /** By PID. */
  readIo(pids: number[]): Promise<Map<number, ProcessIo>>;
  /**
   * By PID, where known: a figure that changes while the process moves data. A Mac has only how far it has come in the
   * regular files that it holds open, and that falls when one is closed.
   */
  readIoBytes(pids: number[]): Promise<Map<number, IoCounters>>;
  /** The paths of its standard input, output and error, or the system's word for a pipe. */
  readStreams(pid: number): string[];
  listPipeEnds(): PipeEnd[];
  /** Both ends of those that these hold, on any descriptor. A Mac does not show them. */
  listNamedPipes?(pids: number[], among: number[]): PipeEnd[];
  /** The processes that hold a record lock for writing, as SQLite does in a transaction. A Mac does not show them. */
  listLockHolders?(): number[];
  /** Whether our own user holds the calling end of this connection on 127.0.0.1. */
  isOwnConnection(fromPort: number, toPort: number): Promise<boolean>;

  /** Drops what `scan` keeps from one call to the next, open files among it. The next scan starts afresh. */
  close(): void;
}
