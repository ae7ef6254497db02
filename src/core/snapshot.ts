import type { SessionRef } from './session.ts';

export type Os = 'darwin' | 'linux';

export const PROCESS_KINDS = [
  'agent',
  'host',
  'mcp',
  'test',
  'build',
  'search',
  'shell',
  'server',
  'browser',
  'editor',
  'terminal',
  'vm',
  'model',
  'app',
  'system',
  'other',
] as const;
export type ProcessKind = (typeof PROCESS_KINDS)[number];

export interface Host {
  os: Os;
  cores: number;
  ramBytes: number;
  uid: number;
}

export interface CpuReading {
  /** A counter, summed over all cores. */
  busySeconds: number;
  load1?: number;
}

export interface MemoryReading {
  /** macOS: app + wired + compressor. Linux: total − available. */
  usedBytes: number;
  /** What new work can have without swapping or compressing. */
  availableBytes: number;
  /** Memory that the kernel cannot page: wired on macOS, unreclaimable slab and the like on Linux. */
  wiredBytes?: number;
  /** macOS: RAM that the compressor occupies. */
  compressedBytes?: number;
  swapUsedBytes?: number;
  /** Linux: swap still free. macOS adds swap on demand, so it has none. */
  swapFreeBytes?: number;
  /** Counters. */
  swapInBytes?: number;
  swapOutBytes?: number;
  /** macOS: 1, 2 or 4. */
  pressureLevel?: number;
  /** Linux: PSI memory "full", a counter. */
  stallSeconds?: number;
  /** Linux: PSI I/O "full", a counter. */
  ioStallSeconds?: number;
}

export interface DiskReading {
  totalBytes: number;
  freeBytes: number;
}

export interface Limit {
  used: number;
  max: number;
}

export interface ProcessReading {
  pid: number;
  ppid: number;
  pgid?: number;
  uid: number;
  startedAt: number;
  name: string;
  /** Always in live snapshots. Without it, `pid` and `startedAt` identify. */
  identity?: string;
  /** A counter. */
  cpuSeconds: number;
  /** Footprint, compressed and swapped pages included, where known; else resident. */
  memoryBytes: number;
  kind: ProcessKind;
  /** From a closed list of well-known tools. */
  tool?: string;
  /** PID of the nearest session that started it, alive or not. A younger session with that PID is another one. */
  owner?: number;
  /** When the owner is a host: which of its conversations started it. */
  thread?: string;
  /** No ancestry and no id shows the owner, so that agent may not take it for its own. */
  ownerGuessed?: boolean;
  /** Started to outlive its terminal, as by `nohup`. */
  detached?: boolean;
  /** It accepts connections. Looked up only for what ended sessions left. */
  listens?: boolean;
  /** A counter of what it has read and written. Looked up only for shells that ended sessions left. */
  ioBytes?: number;
  /** It reads from a file or a pipe. Looked up for the same shells. */
  hasInput?: boolean;
  /** A shell that runs a file or its input, or a line that may have more to do after a test or search. */
  isScript?: boolean;
  ptys?: number;
  zombie?: boolean;
}

export interface SessionReading extends SessionRef {
  /** The id of one of the clients in src/clients. */
  client: string;
  /** The name of the working folder, without its path. */
  project?: string;
  lastActiveAt?: number;
}

export interface ContainerReading {
  name: string;
  image?: string;
  /** Left out when the container is not running or its statistics were not read. */
  memoryBytes?: number;
  cpuSeconds?: number;
  restarts?: number;
}

export interface DockerReading {
  /** Left out while no container runs, since asking could wake a sleeping VM. */
  vmBytes?: number;
  containers: ContainerReading[];
}

export interface FileReading {
  path: string;
  bytes: number;
  writer?: number;
  deleted?: boolean;
}

export interface Sections {
  cpu: CpuReading;
  memory: MemoryReading;
  disk: DiskReading;
  limits: { processes?: Limit | null; ptys?: Limit | null };
  processes: ProcessReading[];
  sessions: SessionReading[];
  docker: DockerReading;
  files: FileReading[];
}

/** A section that is left out keeps its last reading for `READING_LIFE_MS`. One that is `null` is not measured. */
export type Snapshot = { v: 1; at: number; host: Host } & { [Name in keyof Sections]?: Sections[Name] | null };

/** Also the longest gap between snapshots that is not a sleep or a stall. */
export const READING_LIFE_MS = 30_000;
