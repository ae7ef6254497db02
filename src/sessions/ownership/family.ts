import { recognise } from '../../clients/recognise.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import type { Launch } from '../../process/launch.ts';
import { markedClients, markersOf } from './markers.ts';
import { type Member, newMember, type Session } from './member.ts';
import { type Evidence, passesMarksOn } from './owner-by-marks.ts';
import { isDetached, isInnerClient, place } from './placement.ts';
import { assignRole, MCP_AGE_MS } from './roles.ts';
import { formatMemory, isWorthSaving, type Memory } from './saved.ts';
import { SessionBook } from './session-book.ts';

/** Deeper than any real tree, and far short of the call stack. */
const DEPTH_LIMIT = 500;

/** Who started whom, and what each one is. It learns from one process table after another, and does no I/O. */
export class Family {
  readonly members = new Map<number, Member>();
  private readonly book: SessionBook;
  private counts = 0;
  /** Whether anything worth saving has changed. */
  hasNews = false;

  constructor(
    private readonly uid: number,
    private readonly memory: Memory,
  ) {
    this.book = new SessionBook(memory.sessions);
  }

  /** Takes in a new table. Returns the processes whose launch is yet to be read: new ones, and those that exec'd. */
  admit(table: ProcessFacts[]): ProcessFacts[] {
    const unread: ProcessFacts[] = [];
    const count = ++this.counts;
    table.forEach((process) => {
      let member = this.members.get(process.pid);
      if (member?.process.instanceId !== process.instanceId) member = this.enrol(process);
      else if (member.process !== process) this.follow(member, process);
      if (!member.markers) unread.push(process);
      member.count = count;
    });
    this.members.forEach((member) => {
      if (member.count !== count) this.drop(member);
    });
    this.memory.processes.clear();
    return unread;
  }

  /** Classes processes by their launches, and opens a session for each new client. Returns the sessions opened. */
  recognise(launches: Map<number, Launch>): Session[] {
    const read = [...launches].flatMap(([pid, launch]) => {
      const member = this.members.get(pid);
      return member ? [{ member: this.learn(member, launch), launch }] : [];
    });
    return read.flatMap(({ member, launch }) => {
      const { process, nature } = member;
      member.isInner = !!nature.client && (member.isInner || isInnerClient(member, this.parentOf(member)));
      const isSession = !member.isInner && !process.zombie && process.uid === this.uid;
      member.session = isSession ? this.book.open(member) : undefined;
      return member.session ? Object.assign(member.session, { variables: launch.variables }) : [];
    });
  }

  /** Gives each process that still lacks them an owner and a role, parents first. */
  settle(now: number): void {
    const unsettled = new Set<Member>();
    this.members.forEach((member) => {
      if (!member.isSettled) unsettled.add(member);
    });
    if (unsettled.size === 0 && !this.hasNews) return;
    this.book.review([...this.members.values()], now);
    let markPassers: Member[] | undefined;
    const evidence: Evidence = {
      sessions: this.book.all,
      members: this.members,
      markPassers: () => (markPassers ??= [...this.members.values()].filter(passesMarksOn)),
    };
    const visit = (member: Member, depth: number): void => {
      if (!unsettled.delete(member)) return;
      const parent = this.parentOf(member);
      if (parent && depth < DEPTH_LIMIT) visit(parent, depth + 1);
      this.settleOne(member, parent, evidence, now);
    };
    // Sessions' own children come first: they teach the ids by which orphans are known.
    for (const member of [...unsettled]) if (this.parentOf(member)?.nature.client) visit(member, 0);
    for (const member of [...unsettled]) visit(member, 0);
  }

  /** The text of what a restart could not find out again. */
  remember(): string {
    return formatMemory(this.book.all, [...this.members.values()].filter(isWorthSaving));
  }

  /** A parent is never younger than its child: then the table changed while it was being read. */
  private parentOf({ process }: Member): Member | undefined {
    const parent = this.members.get(process.ppid);
    return parent && parent.process.startedAt <= process.startedAt && process.ppid !== process.pid ? parent : undefined;
  }

  private enrol(process: ProcessFacts): Member {
    const previous = this.members.get(process.pid);
    if (previous) this.drop(previous);
    const recalled = this.memory.processes.get(process.instanceId);
    const member = Object.assign(newMember(process, recognise({ executable: process.name, argv: [] })), recalled);
    member.isPlaced = !!recalled;
    this.members.set(process.pid, member);
    return member;
  }

  private follow(member: Member, process: ProcessFacts): void {
    const before = member.process;
    member.process = process;
    if (process.zombie && member.session) {
      member.session = undefined;
      this.hasNews = true;
    }
    const isSameProgram = process.identity === before.identity && process.isFork === before.isFork;
    if (process.zombie || (isSameProgram && process.name === before.name)) return;
    member.markers = undefined;
    member.isSettled = false;
    if (isSameProgram) return;
    member.isInner = false;
    member.nature = recognise({ executable: process.name, argv: [] });
    member.rolePpid = undefined;
  }

  private drop(member: Member): void {
    this.members.delete(member.process.pid);
    this.hasNews ||= isWorthSaving(member) || !!member.session;
  }

  private learn(member: Member, launch: Launch): Member {
    const nature = recognise(launch);
    // A title hides the arguments by which it may already have been recognised.
    if (nature.kind !== 'other' || nature.tool || member.rolePpid === undefined) member.nature = nature;
    member.markers = markersOf(launch);
    if (markedClients(member.markers).length > 0) member.folder = launch.variables.PWD;
    return member;
  }

  private settleOne(member: Member, parent: Member | undefined, evidence: Evidence, now: number): void {
    const ageMs = now - member.process.startedAt;
    const { role, owner } = member;
    assignRole(member, parent, ageMs);
    if (!member.isPlaced) {
      // Ancestry that was seen while the launch was still unread stays valid, wherever the process hangs now.
      if (!member.isStranger && (!owner || member.rolePpid === member.process.ppid)) place(member, parent, evidence);
      if (member.owner) this.book.note(member.owner);
      member.isPlaced = !!member.markers && (parent?.isPlaced ?? true);
    }
    member.isDetached ||= isDetached(member, parent) || undefined;
    const mayYetBeMcp = Math.abs(ageMs) < MCP_AGE_MS;
    member.isSettled = member.isPlaced && !!member.markers && !mayYetBeMcp && (parent?.isSettled ?? true);
    this.hasNews ||=
      !!member.session ||
      ((member.role !== role || member.owner !== owner || member.isSettled) && isWorthSaving(member));
  }
}
