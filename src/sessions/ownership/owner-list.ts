import { DAY_MS } from '../../core/units.ts';
import type { Owner, TrackedProcess } from './tracked-process.ts';

const ENDED_LIMIT = 200;

/** The sessions and hosts that are open, and those that ended lately or still own something. */
export class OwnerList {
  constructor(public all: Owner[]) {}

  /** The owner that a client's process is: the one already on record, or a new one. `undefined` for any other process. */
  open({ process: { pid, instanceId, startedAt }, program, marks }: TrackedProcess): Owner | undefined {
    if (!program.client) return undefined;
    const known = this.all.find((owner) => owner.instanceId === instanceId);
    const owner = known ?? { pid, client: program.client, instanceId, startedAt, marks, tokens: [] };
    this.add(owner);
    return Object.assign(owner, { startedAt, endedAt: undefined, isHost: program.kind === 'host' || undefined });
  }

  add(owner: Owner): void {
    if (!this.all.includes(owner)) this.all.push(owner);
  }

  /** Marks those that have no process as ended, and forgets the oldest of those that own nothing. */
  review(processes: TrackedProcess[], now: number): void {
    for (const inner of processes.filter(({ isInner }) => isInner)) succeedLauncher(inner, processes);
    const living = new Set(processes.map(({ asOwner }) => asOwner));
    const owning = new Set(processes.map(({ owner }) => owner));
    for (const owner of this.all) if (!living.has(owner)) owner.endedAt ??= now;
    const recent = new Set(this.all.filter(({ endedAt }) => endedAt && now - endedAt < DAY_MS).slice(-ENDED_LIMIT));
    this.all = this.all.filter((owner) => living.has(owner) || owning.has(owner) || recent.has(owner));
  }
}

/** A client that outlives its launcher carries the session on under its own PID. */
function succeedLauncher(inner: TrackedProcess, processes: TrackedProcess[]): void {
  const { owner, process } = inner;
  if (!owner || process.zombie || processes.some(({ asOwner }) => asOwner === owner)) return;
  inner.asOwner = Object.assign(owner, { pid: process.pid, instanceId: process.instanceId, endedAt: undefined });
  inner.owner = undefined;
  inner.isInner = false;
}
