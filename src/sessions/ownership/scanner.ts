import { readRegistry } from '../../clients/claude/registry.ts';
import { couldBeClient } from '../../clients/recognise.ts';
import { Cadence } from '../../core/cadence.ts';
import type { ProcessKind, ProcessReading, SessionReading } from '../../core/snapshot.ts';
import { MINUTE_MS } from '../../core/units.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import type { Effort, ProcessTable } from '../../process/types.ts';
import type { Home } from '../../store/home.ts';
import { describeSession, projectOf, type SessionFacts } from '../activity.ts';
import { type Terminal, terminalOf } from '../terminal.ts';
import { codexTranscriptPaths } from '../transcripts.ts';
import { Family } from './family.ts';
import { WANTED_VARIABLES } from './markers.ts';
import type { Member, Session } from './member.ts';
import { readingOf } from './reading.ts';
import { loadMemory, saveMemory } from './saved.ts';

export interface Count {
  processes: ProcessReading[];
  sessions: SessionReading[];
  /** Private, one for each session that has a process to itself, and for each host that runs commands. */
  facts: (SessionFacts & { session: Session })[];
}

export interface CensusOptions {
  table: ProcessTable;
  home: Home;
  now: () => number;
  readOnly?: boolean;
}

const TRANSCRIPTS_EVERY_MS = 5 * MINUTE_MS;
const TIES_EVERY_MS = MINUTE_MS / 2;
const MAY_BE_DISPOSABLE = new Set<ProcessKind>(['test', 'search', 'mcp', 'shell', 'build', 'other']);

/** The conversations of living hosts, as far as their commands show them. */
function threadsOf(members: Member[]): SessionReading[] {
  const threads = new Map<string, SessionReading>();
  for (const { owner, thread, folder } of members) {
    if (!owner || !thread || owner.endedAt !== undefined || threads.has(`${owner.pid}/${thread}`)) continue;
    threads.set(`${owner.pid}/${thread}`, { pid: owner.pid, thread, client: owner.client, project: projectOf(folder) });
  }
  return [...threads.values()];
}

/** Tests and their browsers connect to each other. A connection from anything else is somebody's use of them. */
function markOutsideClients(tests: Member[]): void {
  const ownPorts = new Set(tests.flatMap(({ ties }) => ties?.sockets.map(({ port }) => port) ?? []));
  for (const { ties } of tests) {
    if (!ties) continue;
    const open = new Set(ties.sockets.flatMap(({ port, peerPort }) => (peerPort ? [] : port)));
    ties.hasOutsideClient = ties.sockets.some(
      ({ port, peerPort }) => peerPort && open.has(port) && !ownPorts.has(peerPort),
    );
  }
}

/** Counts the processes and sessions, and keeps who owns what from one count to the next. */
export class Census {
  private readonly family: Family;
  private readonly transcriptReads = new Cadence();
  private readonly tiesReads = new Cadence();
  private openTranscripts = new Map<Session, string[]>();
  private savedText = '';

  constructor(private readonly options: CensusOptions) {
    this.family = new Family(options.table.uid, loadMemory(options.home));
  }

  async count(effort: Effort): Promise<Count> {
    const { family } = this;
    const { table, now } = this.options;
    const unread = family.admit(await table.scan(effort));
    const mayHoldClient = unread.some(({ uid, zombie, name }) => uid === table.uid && !zombie && couldBeClient(name));
    const isUrgent = effort.now || effort.lit || mayHoldClient;
    if (unread.length > 0)
      await this.locate(family.recognise(await table.readLaunches(unread, WANTED_VARIABLES, isUrgent)));
    family.settle(now());
    if (family.hasNews) this.save();

    const members = [...family.members.values()];
    const clients = members.filter(({ session, isInner }) => session || isInner);
    for (const member of clients)
      member.isUnclaimed = member.nature.isSpare && !!member.session && !readRegistry(member.session);
    await Promise.all([this.findTranscripts(clients), this.findTies(members)]);
    const processes = members.map((member) => readingOf(member, family.members, table.uid));
    const { sessions, facts } = this.describe(clients.filter(({ isUnclaimed }) => !isUnclaimed));
    return { processes, sessions: [...sessions, ...threadsOf(members)], facts };
  }

  kernelProcesses(readings: ProcessReading[]): ProcessFacts[] {
    return readings.flatMap(({ pid }) => this.family.members.get(pid)?.process ?? []);
  }

  /** By PID, for each process that has a controlling terminal. */
  terminals(): Map<number, Terminal> {
    const entries = [...this.family.members.values()].flatMap((member) => {
      const terminal = terminalOf(member);
      return terminal ? [[member.process.pid, terminal] as const] : [];
    });
    return new Map(entries);
  }

  private async locate(sessions: Session[]): Promise<void> {
    if (sessions.length === 0) return;
    const folders = await this.options.table.readFolders(sessions.map(({ pid }) => pid)).catch(() => undefined);
    for (const session of sessions) session.folder = folders?.get(session.pid) ?? session.folder;
  }

  /** Only what can go without consent is worth this look: what an ended session left, and a search with its filters. */
  private async findTies(members: Member[]): Promise<void> {
    const owned = members.filter(({ owner, process }) => owner && !process.zombie);
    const searching = new Set(owned.flatMap(({ role, process }) => (role.kind === 'search' ? process.pgid : [])));
    const left = owned.filter(({ owner, role: { kind }, process }) =>
      owner?.endedAt === undefined
        ? searching.has(process.pgid) && (kind === 'search' || kind === 'other')
        : MAY_BE_DISPOSABLE.has(kind),
    );
    const isDue = left.length > 0 && this.tiesReads.take(this.options.now(), TIES_EVERY_MS);
    const unread = isDue ? left : left.filter(({ ties }) => ties === undefined);
    if (unread.length === 0) return;
    const found = await this.options.table.readIo(unread.map(({ process }) => process.pid)).catch(() => undefined);
    for (const member of unread)
      member.ties = found ? (found.get(member.process.pid) ?? { sockets: [] }) : (member.ties ?? null);
    markOutsideClients(left.filter(({ role }) => role.kind === 'test'));
  }

  /** Codex opens its transcript at the first prompt, so a session without one is asked more often. */
  private async findTranscripts(clients: Member[]): Promise<void> {
    const codex = clients.filter(({ nature }) => nature.client === 'codex');
    const sessions = codex.flatMap(({ session }) => session ?? []);
    if (sessions.length === 0) return;
    const isAnyNew = sessions.some((session) => !this.openTranscripts.has(session));
    const isAnyMissing = sessions.some((session) => !this.openTranscripts.get(session)?.length);
    const everyMs = isAnyNew ? 0 : isAnyMissing ? MINUTE_MS : TRANSCRIPTS_EVERY_MS;
    if (!this.transcriptReads.take(this.options.now(), everyMs)) return;
    const open = await this.options.table.readOpenFiles(codex.map(({ process }) => process.pid)).catch(() => []);
    const sessionOf = new Map(codex.map(({ process, session, owner }) => [process.pid, session ?? owner]));
    const pathsOf = (session: Session): string[] =>
      codexTranscriptPaths(open.filter(({ pid }) => sessionOf.get(pid) === session));
    this.openTranscripts = new Map(sessions.map((session) => [session, pathsOf(session)]));
  }

  private describe(clients: Member[]): Omit<Count, 'processes'> {
    const now = this.options.now();
    const described = clients.flatMap(({ session, process }) => {
      if (!session) return [];
      const sharesFolder = clients.some(
        ({ session: other }) =>
          other !== session && other?.client === session.client && other.folder === session.folder,
      );
      const openTranscripts = this.openTranscripts.get(session) ?? [];
      return {
        session,
        ...describeSession(session, { terminal: process.terminal, openTranscripts, sharesFolder }, now),
      };
    });
    return {
      sessions: described.flatMap(({ reading }) => reading ?? []),
      facts: described.map(({ facts, session }) => ({ session, ...facts })),
    };
  }

  private save(): void {
    const text = this.options.readOnly ? this.savedText : this.family.remember();
    if (text === this.savedText || saveMemory(this.options.home, text)) {
      this.savedText = text;
      this.family.hasNews = false;
    }
  }
}
