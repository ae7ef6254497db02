import type { Snapshot } from '../core/snapshot.ts';
import type { ProcessFacts } from '../process/facts.ts';
import type { Launch, WantedVariables } from '../process/launch.ts';

/** One row of the kernel's process table. The same object comes back for as long as nothing in it changes. */
export interface KernelProcess extends ProcessFacts {
  cpuSeconds: number;
  memoryBytes: number;
  /** The device path of its controlling terminal. */
  terminal?: string;
  /** Linux: it is still a copy of its parent. This shows an `exec` of the same executable. */
  isFork?: boolean;
}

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

/** What may show that somebody still wants a process. */
export interface Ties {
  sockets: TcpSocket[];
  /** What its standard input is, unless a terminal or nothing. A socket counts as a pipe. */
  input?: 'pipe' | 'file';
  /** The file that its standard output goes to. */
  output?: string;
  /** Linux: a counter of what it and its finished children have read and written. */
  ioBytes?: number;
}

/** How much a reading may cost. */
export interface Effort {
  /** Somebody waits for this very reading: nothing may be put off. */
  now: boolean;
  /** The light is lit. */
  lit: boolean;
}

export type Vitals = Pick<Snapshot, 'host' | 'cpu' | 'memory' | 'limits'>;

/** Hears why a probe failed. */
export type OnFault = (probe: string, error: unknown) => void;

/** What differs between operating systems. Apart from `readVitals`, a method throws when it cannot measure. */
export interface Platform {
  readonly uid: number;
  readVitals(effort: Effort): Promise<Vitals>;
  /** Again, now that a scan has counted the processes. */
  readLimits(): Vitals['limits'];
  listProcesses(effort: Effort): Promise<KernelProcess[]>;
  /** By PID. One that is left out is asked for again at the next scan. */
  readLaunches(processes: KernelProcess[], wanted: WantedVariables, effort: Effort): Promise<Map<number, Launch>>;
  /** Working folders, by PID. */
  readFolders(pids: number[]): Promise<Map<number, string>>;
  /** Regular files that these processes hold open for writing, or hold although they are deleted. */
  readOpenFiles(pids: number[]): Promise<OpenFile[]>;
  /** By PID. */
  readTies(pids: number[]): Promise<Map<number, Ties>>;
  /** Pseudo-terminals held, by PID. */
  countPtys(pids: number[]): Promise<Map<number, number>>;
  close(): void;
}
