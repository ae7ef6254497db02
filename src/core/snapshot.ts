// All that is measured of the machine at one moment: what the probe makes, and one line of a trace.
import * as z from 'zod/mini';
import { PROCESS_KINDS, SYSTEMS } from './kinds.ts';

const amount = z.number().check(z.minimum(0));
const positive = z.number().check(z.positive());

/** An optional field, in which `null` means what leaving it out does. */
function maybe<Schema extends z.ZodMiniType>(schema: Schema) {
  const nullToUndefined = z.transform((value: z.output<Schema> | null) => value ?? undefined);
  return z.optional(z.pipe(z.nullable(schema), nullToUndefined));
}

const machine = z.object({ os: z.enum(SYSTEMS), cores: positive, ramBytes: positive, uid: z.int() });

const cpu = z.object({
  /** A counter, summed over all cores. */
  busySeconds: amount,
  load1: maybe(amount),
});

const memory = z.object({
  /** macOS: app + wired + compressor. Linux: total − available. */
  usedBytes: amount,
  /** What new work can have without swapping or compressing. */
  availableBytes: z.number(),
  /** tmpfs and shared memory. It is part of `usedBytes`. */
  sharedBytes: maybe(amount),
  /** Memory that the kernel cannot page: wired on macOS, unreclaimable slab and the like on Linux. */
  wiredBytes: maybe(amount),
  /** macOS: RAM that the compressor occupies. */
  compressedBytes: maybe(amount),
  swapUsedBytes: maybe(amount),
  /** Linux: swap still free. macOS adds swap on demand, so it has none. */
  swapFreeBytes: maybe(amount),
  /** Counters. */
  swapInBytes: maybe(amount),
  swapOutBytes: maybe(amount),
  /** macOS: 1, 2 or 4. */
  pressureLevel: maybe(amount),
  /** Linux: PSI memory "full", a counter. */
  stallSeconds: maybe(amount),
  /** Linux: PSI I/O "full", a counter. */
  ioStallSeconds: maybe(amount),
});

/** A folder or file that takes room on a volume. `whole` is a temporary folder with all that it holds. */
const holder = z.object({
  path: z.string(),
  kind: z.enum(['build', 'cache', 'worktree', 'temporary', 'whole']),
  bytes: amount,
  files: amount,
  /** Not all of it was counted. */
  atLeast: maybe(z.boolean()),
});

const disk = z.object({
  mount: maybe(z.string()),
  inMemory: maybe(z.boolean()),
  totalBytes: amount,
  freeBytes: amount,
  totalInodes: maybe(amount),
  freeInodes: maybe(amount),
  /** Searched for only while the volume is a culprit. */
  largest: maybe(z.array(holder)),
});

/** Another volume than the home's to which agents write. Its sizes are `null` while it does not answer. */
const volume = z.extend(disk, { mount: z.string(), totalBytes: z.nullable(amount), freeBytes: z.nullable(amount) });

const limit = z.object({ used: amount, max: amount });

const portsLimit = z.extend(limit, {
  /** Of `used`: kept by connections that have been closed, and so held by no process. */
  closed: maybe(amount),
  /** The port that most of those went to. */
  closedTo: maybe(z.int()),
});

const limits = z.object({
  processes: z.nullish(limit),
  ptys: z.nullish(limit),
  /** The system's table of open files. */
  files: z.nullish(limit),
  /** The user's inotify watches. */
  watches: z.nullish(limit),
  /** Ephemeral ports. */
  ports: z.nullish(portsLimit),
});

const processReading = z.object({
  pid: z.int(),
  ppid: z.int(),
  pgid: maybe(z.int()),
  uid: z.int(),
  startedAt: z.number(),
  name: z.string(),
  /** Always in live snapshots. Without it, `pid` and `startedAt` identify. */
  identity: maybe(z.string()),
  /** A counter. */
  cpuSeconds: amount,
  /** Footprint, compressed and swapped pages included, where known; else resident. */
  memoryBytes: amount,
  kind: z._default(z.enum(PROCESS_KINDS), 'other'),
  /** From a closed list of well-known tools. */
  tool: maybe(z.string()),
  /** PID of the nearest session that started it, alive or not. A younger session with that PID is another one. */
  owner: maybe(z.int()),
  /** When the owner is a host, which serves several conversations: the one that started it. */
  thread: maybe(z.string()),
  /** No ancestry and no id shows the owner, so that agent may not take it for its own. */
  ownerGuessed: maybe(z.boolean()),
  /** Started to outlive its terminal, as by `nohup`. */
  detached: maybe(z.boolean()),
  /** A language server that talks over its client's pipes. */
  servesClient: maybe(z.boolean()),
  /** It accepts connections. Looked up where that may decide a kind or a blame. */
  listens: maybe(z.boolean()),
  /** The TCP ports on which it does. Left out where that was not looked up. */
  listensOn: maybe(z.array(z.int())),
  /** A counter of what it has read and written. Looked up for busy processes, and shells that ended sessions left. */
  ioBytes: maybe(amount),
  /** Linux: a counter of the calls in which it did. Looked up for what is busy. */
  ioCalls: maybe(amount),
  /** It reads from a file or a pipe. Looked up for those shells. */
  hasInput: maybe(z.boolean()),
  /** What keeps it busy may end, and more be done then. Looked up for those shells. */
  mayGoOn: maybe(z.boolean()),
  /** A shell that runs a file or its input, or a line that may have more to do after a test or search. Or an unknown program below a task runner. */
  isScript: maybe(z.boolean()),
  /** A program that only a test runner starts, and that only reports to it. */
  isWorker: maybe(z.boolean()),
  /** A short hash of the name of the script that an interpreter runs, which tells copies from namesakes. */
  script: maybe(z.string()),
  /** What it holds of each of the `limits`, where that was looked up. */
  threads: maybe(amount),
  ptys: maybe(amount),
  files: maybe(amount),
  watches: maybe(amount),
  ports: maybe(amount),
  zombie: maybe(z.boolean()),
});

export const sessionSchema = z.object({
  /** With `thread`, a `SessionRef`. */
  pid: z.int(),
  thread: maybe(z.string()),
  /** The id of one of the clients in src/clients. */
  client: z.string(),
  /** The name of the working folder, without its path. */
  project: maybe(z.string()),
  lastActiveAt: maybe(amount),
  status: maybe(z.enum(['busy', 'idle', 'waiting'])),
});

const container = z.object({
  /** Unlike its name, this means no container of another engine, and none that is made later. */
  id: maybe(z.string()),
  name: z.string(),
  image: maybe(z.string()),
  /** Left out when the container is not running or its statistics were not read. */
  memoryBytes: maybe(amount),
  cpuSeconds: maybe(amount),
  restarts: maybe(amount),
  /** It has a tmpfs, which stopping it empties, or runs under `--rm`, which then deletes its files and unnamed volumes. */
  stopDeletes: maybe(z.boolean()),
});

const docker = z.object({
  /** Left out while no container runs, since asking could wake a sleeping VM. */
  vmBytes: maybe(amount),
  containers: z.array(container),
});

const file = z.object({
  path: z.string(),
  bytes: amount,
  writer: maybe(z.int()),
  deleted: maybe(z.boolean()),
  /** The `mount` of its volume. Without it, its path decides. */
  volume: maybe(z.string()),
});

/** The fields that only ever rise, and are read as rates. */
export const COUNTERS: (keyof CpuReading | keyof MemoryReading | keyof ProcessReading)[] = [
  'busySeconds',
  'swapInBytes',
  'swapOutBytes',
  'stallSeconds',
  'ioStallSeconds',
  'cpuSeconds',
  'ioBytes',
  'ioCalls',
];

/** A section that is left out keeps its last reading for `READING_LIFE_MS`. One that is `null` is not measured. */
const sections = {
  cpu: z.nullish(cpu),
  memory: z.nullish(memory),
  disk: z.nullish(disk),
  volumes: z.nullish(z.array(volume)),
  limits: z.nullish(limits),
  processes: z.nullish(z.array(processReading)),
  sessions: z.nullish(z.array(sessionSchema)),
  docker: z.nullish(docker),
  files: z.nullish(z.array(file)),
};

/** `host` is the stored name of the machine. */
export const snapshotSchema = z.object({ v: z.literal(1), at: amount, host: machine, ...sections });

export type Snapshot = z.output<typeof snapshotSchema>;
export type Sections = { [Name in keyof typeof sections]: NonNullable<Snapshot[Name]> };
export type Machine = z.output<typeof machine>;
export type CpuReading = z.output<typeof cpu>;
export type MemoryReading = z.output<typeof memory>;
export type DiskReading = z.output<typeof disk>;
export type VolumeReading = z.output<typeof volume>;
export type Holder = z.output<typeof holder>;
export type Limit = z.output<typeof limit>;
export type PortsLimit = z.output<typeof portsLimit>;
export type Limits = z.output<typeof limits>;
export type ProcessReading = z.output<typeof processReading>;
export type SessionReading = z.output<typeof sessionSchema>;
export type ContainerReading = z.output<typeof container>;
export type DockerReading = z.output<typeof docker>;
export type FileReading = z.output<typeof file>;
