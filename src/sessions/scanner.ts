import { CLIENTS, placeOf } from '../clients/index.ts';
import { couldBeClient } from '../clients/recognise.ts';
import { Cadence } from '../core/cadence.ts';
import { tryLook } from '../core/errors.ts';
import type { ProcessKind } from '../core/kinds.ts';
import { groupBy } from '../core/lists.ts';
import type { ProcessReading, SessionReading } from '../core/snapshot.ts';
import { MINUTE_MS } from '../core/units.ts';
import type { ProcessFacts } from '../process/facts.ts';
import type { Effort, ProcessTable, Turnover } from '../process/types.ts';
import type { Home } from '../store/home.ts';
import { ActivityWatch, listeningPorts } from './ownership/activity.ts';
import { type Terminal, terminalOf } from './ownership/detached.ts';
import { inputSourceOf } from './ownership/input.ts';
import { WANTED_VARIABLES } from './ownership/marks.ts';
import { readingOf } from './ownership/reading.ts';
import { loadOwners, ownersFile } from './ownership/saved.ts';
import { adoptsOrphans, type InputSource, type Owner, type TrackedProcess } from './ownership/tracked-process.ts';
import { OwnerTracker } from './ownership/tracker.ts';
import { describeSession, projectName, type ScannedSession } from './scanned-session.ts';

export interface ScanResult {
  processes: ProcessReading[];
  sessions: SessionReading[];
  /** Private. One for each session that has a process to itself, and for each host that runs commands. */
  details: ScannedSession[];
}

interface ScannerOptions {
  table: ProcessTable;
  home: Home;
  now: () => number;
  /** Use who owns what as the monitor saved it, and save nothing. */
  readOnly?: boolean;
  /** A living session may be ended on this scan's word, so the I/O of its processes is read too. */
  isForEnding?: boolean;
}

const TRANSCRIPTS_EVERY_MS = 5 * MINUTE_MS;
const FOLDERS_OF_HOST = 16;
const IO_EVERY_MS = MINUTE_MS / 2;
/** What may be disposable, and what may hold a port. */
const READ_WHEN_LEFT = new Set<ProcessKind>(['test', 'search', 'mcp', 'shell', 'build', 'other', 'server', 'model']);
/** So many new processes are worth a scan, whoever started them. */
const CROWD = 50;

/** The conversations of living hosts, as far as their commands show them. */
function hostedSessions(all: TrackedProcess[]): SessionReading[] {
  const found = new Map<string, SessionReading>();
  for (const { owner, thread, cwd } of all) {
    if (!owner || !thread || owner.endedAt !== undefined || found.has(`${owner.pid}/${thread}`)) continue;
    found.set(`${owner.pid}/${thread}`, { pid: owner.pid, thread, client: owner.client, project: projectName(cwd) });
  }
  return [...found.values()];
}

/** A session's tests and their browsers connect to each other. A connection from anything else is somebody's use of them. */
function markOutsideClients(tests: TrackedProcess[]): void {
  const portOwners = new Map(tests.flatMap(({ io, owner }) => io?.sockets.map(({ port }) => [port, owner]) ?? []));
  for (const { io, owner } of tests) {
    if (!io) continue;
    const open = new Set(listeningPorts(io));
    io.hasOutsideClient = io.sockets.some(
      ({ port, peerPort }) => peerPort && open.has(port) && portOwners.get(peerPort) !== owner,
    );
  }
}

const belongsToSession = (tracked?: TrackedProcess): boolean => !!tracked?.owner || !!tracked?.program.client;

function isUnclaimedSpare({ program, asOwner }: TrackedProcess): boolean {
  if (!program.isSpare || !asOwner) return false;
  const { client, variables, pid, startedAt } = asOwner;
  return !CLIENTS[client].sessions.isSpareClaimed?.({ ...placeOf(client, variables), pid, startedAt });
}

/** Reads the processes and sessions again and again, and keeps who owns what from one scan to the next. */
export class SessionScanner {
  private readonly tracker: OwnerTracker;
  private readonly activity: ActivityWatch;
  private readonly transcriptReads = new Cadence();
  private readonly ioReads = new Cadence();
  private openTranscripts = new Map<Owner, string[]>();
  private readonly hostedFolders = new WeakMap<Owner, string[]>();
  private savedText = '';
  /** The table has been read since the last scan, so its turnover is no longer all that is new. */
  private hasLooked = false;
  /** The last scan met a session's process so young that it may yet turn out to be something else. */
  private hasUnsettled = false;
  private sessionPids: number[] = [];
  private reading?: Promise<OwnerTracker>;

  constructor(private readonly options: ScannerOptions) {
    this.tracker = new OwnerTracker(options.table.uid, loadOwners(options.home));
    this.activity = new ActivityWatch(options.table);
  }

  async scan(effort: Effort): Promise<ScanResult> {
    const { tracker } = this;
    const { table } = this.options;
    this.hasLooked = false;
    await this.readOwners(effort);
    if (tracker.hasChanged) this.save();

    const all = [...tracker.byPid.values()];
    this.hasUnsettled = all.some(({ owner, program, isRoleFinal }) => !isRoleFinal && (owner || program.client));
    this.sessionPids = all.filter(belongsToSession).map(({ process }) => process.pid);
    const clients = all.filter(({ asOwner, isInner }) => asOwner || isInner);
    for (const tracked of clients) tracked.isUnclaimed = isUnclaimedSpare(tracked);
    await Promise.all([this.findOpenTranscripts(clients), this.readIo(all)]);
    if (this.options.isForEnding) await this.readLivingIo(all, clients);
    await this.activity.read(all, effort, this.options.now());
    const details = this.describe(clients.filter(({ isUnclaimed }) => !isUnclaimed));
    const sessions = details
      .filter(({ isHost }) => !isHost)
      .map(({ pid, client, project, lastActiveAt, status }) => ({ pid, client, project, lastActiveAt, status }));
    return {
      processes: all.map((tracked) => readingOf(tracked, tracker.byPid, table.uid)),
      sessions: [...sessions, ...hostedSessions(all)],
      details,
    };
  }

  /** Less than `scan`, and quicker: it reads no transcript and no open file. */
  async readProcesses(): Promise<ProcessReading[]> {
    this.hasLooked = true;
    const { byPid } = await this.readOwners({ now: false, lit: true });
    return Array.from(byPid.values(), (tracked) => readingOf(tracked, byPid, this.options.table.uid));
  }

  /** False only where a cheap look shows that no session, and no process of one, has started or ended since the last scan. */
  mayHaveNews(): boolean {
    if (this.hasLooked || this.hasUnsettled) return true;
    const turnover = tryLook(() => this.options.table.readTurnover?.(this.sessionPids));
    if (!turnover || turnover.started.length >= CROWD) return true;
    const { byPid } = this.tracker;
    const isOfSession = (pid: number): boolean => belongsToSession(byPid.get(pid));
    const mayBeOfSession = ({ name, ppid, parentName = '' }: Turnover['started'][number]): boolean => {
      const parent = byPid.get(ppid);
      return (
        couldBeClient(name) || couldBeClient(parentName) || isOfSession(ppid) || (!!parent && adoptsOrphans(parent))
      );
    };
    return turnover.endedPids.some(isOfSession) || turnover.started.some(mayBeOfSession);
  }

  /** The rows of the last table for these. */
  factsOf(readings: ProcessReading[]): ProcessFacts[] {
    return readings.flatMap(({ pid }) => this.tracker.byPid.get(pid)?.process ?? []);
  }

  /** By PID, for each process that has a controlling terminal. */
  terminals(): Map<number, Terminal> {
    const terminals = new Map<number, Terminal>();
    for (const [pid, tracked] of this.tracker.byPid) {
      const terminal = terminalOf(tracked);
      if (terminal) terminals.set(pid, terminal);
    }
    return terminals;
  }

  /** By PID, for each process of a living session. Empty unless the scan is for ending one. */
  inputSources(): Map<number, InputSource> {
    if (!this.options.isForEnding) return new Map();
    return new Map(
      [...this.tracker.byPid].flatMap(([pid, { inputSource }]) => (inputSource ? [[pid, inputSource]] : [])),
    );
  }

  /** A caller that comes while the table is being read shares that reading. */
  private readOwners(effort: Effort): Promise<OwnerTracker> {
    const { tracker, options } = this;
    const read = async (): Promise<OwnerTracker> => {
      await this.readLaunches(tracker.update(await options.table.scan(effort)), effort);
      tracker.assign(options.now());
      return tracker;
    };
    this.reading ??= read().finally(() => {
      this.reading = undefined;
    });
    return this.reading;
  }

  private async readLaunches(unread: ProcessFacts[], effort: Effort): Promise<void> {
    if (unread.length === 0) return;
    const { table } = this.options;
    const mayHoldClient = unread.some(({ uid, zombie, name }) => uid === table.uid && !zombie && couldBeClient(name));
    const launches = await table.readLaunches(unread, WANTED_VARIABLES, effort.now || effort.lit || mayHoldClient);
    const owners = this.tracker.learnLaunches(launches);
    if (owners.length === 0) return;
    const folders = await table.readFolders(owners.map(({ pid }) => pid)).catch(() => undefined);
    for (const owner of owners) owner.cwd = folders?.get(owner.pid) ?? owner.cwd;
  }

  /** Costly, so only for what an ended session left, and a search with its filters. */
  private async readIo(all: TrackedProcess[]): Promise<void> {
    const owned = all.filter(({ owner, process }) => owner && !process.zombie);
    const searching = new Set(owned.flatMap(({ role, process }) => (role.kind === 'search' ? process.pgid : [])));
    const wanted = owned.filter(({ owner, role: { kind }, process }) =>
      owner?.endedAt === undefined
        ? searching.has(process.pgid) && (kind === 'search' || kind === 'other')
        : READ_WHEN_LEFT.has(kind),
    );
    const isDue = wanted.length > 0 && this.ioReads.take(this.options.now(), IO_EVERY_MS);
    // Somebody may connect to a browser that was left at any moment, and the sweep goes by the latest scan.
    const isTest = ({ role }: TrackedProcess): boolean => role.kind === 'test';
    const mayBeTaken = wanted.some((one) => isTest(one) && listeningPorts(one.io)?.length);
    const unread = isDue ? wanted : wanted.filter((one) => one.io === undefined || (mayBeTaken && isTest(one)));
    if (unread.length === 0) return;
    const found = await this.options.table.readIo(unread.map(({ process }) => process.pid)).catch(() => undefined);
    for (const tracked of unread) {
      tracked.io = found ? (found.get(tracked.process.pid) ?? { sockets: [] }) : (tracked.io ?? null);
    }
    markOutsideClients(wanted.filter(isTest));
  }

  /** A client keeps no `io` of its own, since output to a file would make it pass for a detached job. */
  private async readLivingIo(all: TrackedProcess[], clients: TrackedProcess[]): Promise<void> {
    const members = all.filter(
      ({ owner, process, program }) => owner && owner.endedAt === undefined && !process.zombie && !program.client,
    );
    if (members.length === 0) return;
    const pids = [...members, ...clients].map(({ process }) => process.pid);
    const found = await this.options.table.readIo(pids).catch(() => undefined);
    const clientsByOwner = groupBy(clients, ({ asOwner, owner }) => asOwner ?? owner);
    for (const tracked of members) {
      tracked.io = found?.get(tracked.process.pid);
      tracked.inputSource = inputSourceOf(tracked, clientsByOwner.get(tracked.owner) ?? [], found);
    }
    markOutsideClients(members.filter(({ role }) => role.kind === 'test'));
  }

  /** A client opens its transcript at the first prompt, so a session without one is asked more often. */
  private async findOpenTranscripts(clients: TrackedProcess[]): Promise<void> {
    const holders = clients.filter(
      ({ program: { client } }) => client && CLIENTS[client].sessions.openTranscriptPattern,
    );
    const owners = holders.flatMap(({ asOwner }) => asOwner ?? []);
    if (owners.length === 0) return;
    const isAnyNew = owners.some((owner) => !this.openTranscripts.has(owner));
    const isAnyMissing = owners.some((owner) => !this.openTranscripts.get(owner)?.length);
    const everyMs = isAnyNew ? 0 : isAnyMissing ? MINUTE_MS : TRANSCRIPTS_EVERY_MS;
    if (!this.transcriptReads.take(this.options.now(), everyMs)) return;
    const open = await this.options.table.readOpenFiles(holders.map(({ process }) => process.pid)).catch(() => []);
    const ownerByPid = new Map(holders.map(({ process, asOwner, owner }) => [process.pid, asOwner ?? owner]));
    const transcriptsOf = (owner: Owner): string[] => {
      const pattern = CLIENTS[owner.client].sessions.openTranscriptPattern;
      const own = open.filter(({ pid, path }) => ownerByPid.get(pid) === owner && pattern?.test(path));
      return [...new Set(own.map(({ path }) => path))].sort();
    };
    this.openTranscripts = new Map(owners.map((owner) => [owner, transcriptsOf(owner)]));
  }

  private describe(clients: TrackedProcess[]): ScannedSession[] {
    return clients.flatMap(({ asOwner: owner, process: { terminal } }) => {
      if (!owner) return [];
      const sharesCwd = clients.some(
        ({ asOwner: other }) => other !== owner && other?.client === owner.client && other.cwd === owner.cwd,
      );
      const openTranscripts = this.openTranscripts.get(owner) ?? [];
      const session = describeSession(owner, { terminal, openTranscripts, sharesCwd }, this.options.now());
      return owner.isHost ? { ...session, hostedFolders: this.foldersOf(owner) } : session;
    });
  }

  /** Commands come and go, but what they wrote stays. */
  private foldersOf(host: Owner): string[] {
    const now = [...this.tracker.byPid.values()].flatMap(({ owner, cwd }) => (owner === host && cwd) || []);
    const folders = [...new Set([...now, ...(this.hostedFolders.get(host) ?? [])])].slice(0, FOLDERS_OF_HOST);
    this.hostedFolders.set(host, folders);
    return folders;
  }

  /** A full or read-only home must not stop the scan. The next one tries again. */
  private save(): void {
    const { home, readOnly } = this.options;
    if (readOnly) return;
    const file = this.tracker.toFile();
    const text = JSON.stringify(file);
    if (text !== this.savedText && !ownersFile.tryWrite(home.owners, file)) return;
    this.savedText = text;
    this.tracker.hasChanged = false;
  }
}
