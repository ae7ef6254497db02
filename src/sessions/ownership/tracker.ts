import { type RecognisedProgram, recognise } from '../../clients/recognise.ts';
import { lostFrom } from '../../core/lists.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import type { Launch } from '../../process/launch.ts';
import { canBeParent, walkUp } from '../../process/tree.ts';
import { scriptHashOf } from '../../programs/program.ts';
import { assignOwner } from './assign-owner.ts';
import { assignRole, MCP_AGE_MS } from './assign-role.ts';
import { mayHideNohup, wasStartedDetached } from './detached.ts';
import { markedClients, marksOf } from './marks.ts';
import { type Evidence, passesMarksOn } from './owner-by-marks.ts';
import { OwnerList } from './owner-list.ts';
import { isWorthSaving, type OwnersFile, type SavedOwners, toOwnersFile } from './saved.ts';
import { isInnerClient, type Owner, type TrackedProcess } from './tracked-process.ts';

/** Few names make up most of a table, so their guesses are kept, up to this many. */
const MAX_GUESSES = 1000;
const guesses = new Map<string, RecognisedProgram>();

/** A first guess, until the command line has been read. */
function recogniseByName({ name }: ProcessFacts): RecognisedProgram {
  if (guesses.size >= MAX_GUESSES) guesses.clear();
  const guess = guesses.get(name) ?? recognise({ executable: name, argv: [] });
  guesses.set(name, guess);
  return guess;
}

/**
 * Works out who owns each process and what it is, from one process table after another. It does no I/O: for each table,
 * call `update`, `learnLaunches` and `assign`.
 */
export class OwnerTracker {
  readonly byPid = new Map<number, TrackedProcess>();
  private readonly owners: OwnerList;
  /** Whether anything worth saving has changed. */
  hasChanged = false;

  constructor(
    private readonly uid: number,
    private readonly saved: SavedOwners,
  ) {
    this.owners = new OwnerList(saved.owners);
  }

  /** Takes in a new table. Returns the processes whose launch is yet to be read: new ones, and those that exec'd. */
  update(table: ProcessFacts[]): ProcessFacts[] {
    const known = table.map(({ pid, instanceId }) => {
      const tracked = this.byPid.get(pid);
      return tracked?.process.instanceId === instanceId ? tracked : undefined;
    });
    for (const tracked of lostFrom(
      [...this.byPid.values()],
      known.filter((one) => one !== undefined),
    ))
      this.remove(tracked);
    table.forEach((process, index) => {
      const tracked = known[index];
      if (!tracked) this.add(process);
      else if (tracked.process !== process || process.zombie) this.refresh(tracked, process);
    });
    this.saved.processes.clear();
    return table.filter((_, index) => !known[index]?.marks);
  }

  /** Recognises processes by their launches. Returns the sessions and hosts among them. */
  learnLaunches(launches: Map<number, Launch>): Owner[] {
    const read = [...launches].flatMap(([pid, launch]) => {
      const tracked = this.byPid.get(pid);
      return tracked ? { tracked, launch } : [];
    });
    for (const { tracked, launch } of read) this.learn(tracked, launch);
    // In a second pass, since a client is inner only below a parent that is known to be a launcher.
    return read.flatMap(({ tracked, launch }) => {
      const { process, program } = tracked;
      tracked.isInner = !!program.client && (tracked.isInner || isInnerClient(tracked, this.parentOf(tracked)));
      const mayOwn = !tracked.isInner && !process.zombie && process.uid === this.uid;
      tracked.asOwner = mayOwn ? this.owners.open(tracked) : undefined;
      return tracked.asOwner ? Object.assign(tracked.asOwner, { variables: launch.variables }) : [];
    });
  }

  /** Gives each process that still lacks them an owner and a role, parents first. */
  assign(now: number): void {
    const all = [...this.byPid.values()];
    const pending = new Set(all.filter(({ isRoleFinal }) => !isRoleFinal));
    if (pending.size === 0 && !this.hasChanged) return;
    this.owners.review(all, now);
    const evidence: Evidence = { owners: this.owners.all, byPid: this.byPid, markPassers: all.filter(passesMarksOn) };
    const pendingParent = (tracked: TrackedProcess): TrackedProcess | undefined => {
      const parent = this.parentOf(tracked);
      return parent && pending.has(parent) ? parent : undefined;
    };
    // Clients' own children come first: they show the session ids by which orphans are then known.
    const children = [...pending].filter((tracked) => this.parentOf(tracked)?.program.client);
    for (const start of [...children, ...pending]) {
      for (const tracked of walkUp(start, pendingParent).reverse()) {
        if (pending.delete(tracked)) this.assignOne(tracked, evidence, now);
      }
    }
  }

  toFile(): OwnersFile {
    return toOwnersFile(this.owners.all, [...this.byPid.values()]);
  }

  private parentOf({ process }: TrackedProcess): TrackedProcess | undefined {
    const parent = this.byPid.get(process.ppid);
    return parent && canBeParent(parent.process, process) ? parent : undefined;
  }

  private add(process: ProcessFacts): void {
    const program = recogniseByName(process);
    this.byPid.set(process.pid, { process, program, role: program, ...this.saved.processes.get(process.instanceId) });
  }

  private refresh(tracked: TrackedProcess, process: ProcessFacts): void {
    const before = tracked.process;
    tracked.process = process;
    if (process.zombie && tracked.asOwner) {
      tracked.asOwner = undefined;
      this.hasChanged = true;
    }
    const isSameProgram = process.identity === before.identity && process.isFork === before.isFork;
    if (process.zombie || (isSameProgram && process.name === before.name)) return;
    tracked.marks = undefined;
    tracked.isRoleFinal = false;
    if (isSameProgram) return;
    tracked.isInner = false;
    tracked.program = recogniseByName(process);
    tracked.rolePpid = undefined;
    tracked.mayHideNohup = undefined;
    tracked.listensOn = undefined;
    tracked.script = undefined;
    tracked.mayGoOn = undefined;
  }

  private remove(tracked: TrackedProcess): void {
    this.byPid.delete(tracked.process.pid);
    this.hasChanged ||= isWorthSaving(tracked) || !!tracked.asOwner;
  }

  private learn(tracked: TrackedProcess, launch: Launch): void {
    const program = recognise(launch);
    // A process that has set its own title hides the arguments by which it may already have been recognised.
    if (program.kind !== 'other' || program.tool || tracked.rolePpid === undefined) tracked.program = program;
    tracked.script ??= scriptHashOf(launch);
    tracked.marks = marksOf(launch, tracked.process, tracked.program.tool);
    if (markedClients(tracked.marks).length > 0) tracked.cwd = launch.variables.PWD;
  }

  private assignOne(tracked: TrackedProcess, evidence: Evidence, now: number): void {
    const parent = this.parentOf(tracked);
    const ageMs = now - tracked.process.startedAt;
    const { role, owner } = tracked;
    assignRole(tracked, parent, ageMs);
    if (!tracked.isOwnerFinal) {
      // An owner that was seen before the launch could be read stays, even if the process has been orphaned since.
      const isAdopted = tracked.rolePpid !== tracked.process.ppid;
      if (!tracked.isStranger && !(owner && isAdopted)) assignOwner(tracked, parent, evidence);
      if (tracked.owner) this.owners.add(tracked.owner);
      tracked.isOwnerFinal = !!tracked.marks && (!parent || parent.isOwnerFinal);
    }
    tracked.isDetached ||= wasStartedDetached(tracked, parent) || undefined;
    tracked.mayHideNohup = mayHideNohup(tracked, parent);
    const mayYetBeMcp = Math.abs(ageMs) < MCP_AGE_MS;
    tracked.isRoleFinal = tracked.isOwnerFinal && !!tracked.marks && !mayYetBeMcp && (!parent || parent.isRoleFinal);
    const isNews = tracked.role !== role || tracked.owner !== owner || !!tracked.isRoleFinal;
    this.hasChanged ||= !!tracked.asOwner || (isNews && isWorthSaving(tracked));
  }
}
