// What a process does, as opposed to what it is called: whether it moves data, and whether it listens. Each look has
// a cost, so only those are looked at for which the answer may decide a kind or a blame.
import { Cadence } from '../../core/cadence.ts';
import { groupBy } from '../../core/lists.ts';
import { MINUTE_MS, MiB, SECOND_MS } from '../../core/units.ts';
import type { Effort, ProcessIo, ProcessTable } from '../../process/types.ts';
import { isServerIfListening } from '../../programs/classify.ts';
import { goesOnAfterLoop } from '../../programs/shell/next-steps.ts';
import { readRunningScript } from '../../programs/shell/running-script.ts';
import { ACTIVE_CORES, BUSY_BY_NATURE, BUSY_CORES } from '../../signals/busy.ts';
import { MCP_AGE_MS } from './assign-role.ts';
import type { TrackedProcess } from './tracked-process.ts';

/** More siblings are a pool or a crowd, not a pipeline. */
const MAX_STAGES = 12;
const PORTS_EVERY_MS = MINUTE_MS / 2;
/** A server has opened its port by this age. */
const STARTING_MS = 2 * MINUTE_MS;
/** Outside a session, a smaller process that is not busy is blamed for nothing. */
const LARGE_BYTES = 64 * MiB;

export const listeningPorts = (io: ProcessIo | null | undefined): number[] | undefined =>
  io?.sockets.flatMap(({ port, peerPort }) => (peerPort ? [] : port));

/** Either a worker without its runner, or a daemon that others now use. */
const isLeftByItsTest = ({ role, rolePpid, process }: TrackedProcess): boolean =>
  role.kind === 'test' && rolePpid !== process.ppid;

/** It has burnt enough CPU that it may soon pass for one that only spins. */
const isBusyLeftShell = ({ role, owner, process }: TrackedProcess): boolean =>
  role.kind === 'shell' && owner?.endedAt !== undefined && process.cpuSeconds >= 1;

/** The data that a busy stage of a pipeline moves may show only at another, so all that might be one are measured. */
function stagesBeside(busy: Set<TrackedProcess>, own: TrackedProcess[]): TrackedProcess[] {
  const siblingsKey = ({ process }: TrackedProcess): string => `${process.pgid}/${process.ppid}`;
  const jobs = new Set([...busy].filter(({ role }) => role.kind === 'other' || role.kind === 'shell').map(siblingsKey));
  const siblings = jobs.size > 0 ? own.filter((tracked) => jobs.has(siblingsKey(tracked))) : [];
  return [...groupBy(siblings, siblingsKey).values()].filter(({ length }) => length <= MAX_STAGES).flat();
}

export class ActivityWatch {
  private readonly portReads = new Cadence();
  private scannedAt?: number;

  constructor(private readonly table: ProcessTable) {}

  async read(all: TrackedProcess[], effort: Effort, now: number): Promise<void> {
    const own = all.filter(({ process }) => process.uid === this.table.uid && !process.zombie);
    const busy = new Set(own.filter((tracked) => this.isBusy(tracked, effort, now)));
    this.scannedAt = now;
    for (const shell of own.filter(isBusyLeftShell))
      shell.mayGoOn ??= goesOnAfterLoop(readRunningScript(shell.process.pid, this.table).text);
    const isWorthPorts = (tracked: TrackedProcess): boolean => {
      const { process, role, owner, listensOn, io } = tracked;
      const ageMs = now - process.startedAt;
      const mayBeBlamed = busy.has(tracked) || (effort.lit && (!!owner || process.memoryBytes >= LARGE_BYTES));
      const isNew = !!owner && (!listensOn || ageMs < STARTING_MS);
      return (
        (mayBeBlamed || isNew) &&
        ageMs >= MCP_AGE_MS &&
        !io &&
        (isServerIfListening(role, process.name) || isLeftByItsTest(tracked))
      );
    };
    await Promise.all([this.readCounters(own, busy), this.readPorts(own.filter(isWorthPorts), effort, now)]);
  }

  private isBusy(tracked: TrackedProcess, effort: Effort, now: number): boolean {
    const { process, cpuSecondsAtScan, ioBytes, role } = tracked;
    if (process.cpuSeconds === cpuSecondsAtScan) return false;
    tracked.cpuSecondsAtScan = process.cpuSeconds;
    const since = cpuSecondsAtScan === undefined ? process.startedAt : (this.scannedAt ?? now);
    const cores = (process.cpuSeconds - (cpuSecondsAtScan ?? 0)) / Math.max(1, (now - since) / SECOND_MS);
    // A calm machine pays for no counter. On full cores each worker gets only a little.
    return (
      cores >= (ioBytes === undefined && !effort.lit ? BUSY_CORES : ACTIVE_CORES) && !BUSY_BY_NATURE.has(role.kind)
    );
  }

  private async readCounters(own: TrackedProcess[], busy: Set<TrackedProcess>): Promise<void> {
    const asked = [...new Set([...busy, ...stagesBeside(busy, own)])];
    const found = await this.table.readIoBytes(asked.map(({ process }) => process.pid)).catch(() => undefined);
    for (const tracked of [...asked, ...own.filter(({ ioBytes }) => ioBytes !== undefined)]) {
      const { bytes: ioBytes, calls: ioCalls } = found?.get(tracked.process.pid) ?? {};
      if (ioBytes !== tracked.ioBytes) Object.assign(tracked, { ioBytes, ioCalls, settled: undefined });
    }
  }

  /** While the light is lit, one that was never looked at cannot wait for its turn: it may be blamed at once. */
  private async readPorts(wanted: TrackedProcess[], effort: Effort, now: number): Promise<void> {
    const isDue = wanted.length > 0 && this.portReads.take(now, PORTS_EVERY_MS);
    const unread = isDue ? wanted : wanted.filter(({ listensOn }) => !listensOn && (effort.lit || effort.now));
    if (unread.length === 0) return;
    const found = await this.table.readIo(unread.map(({ process }) => process.pid)).catch(() => undefined);
    for (const tracked of found ? unread : []) {
      tracked.listensOn = listeningPorts(found?.get(tracked.process.pid)) ?? [];
      tracked.settled = undefined;
    }
  }
}
