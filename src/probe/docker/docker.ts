import { Cadence } from '../../core/cadence.ts';
import { codeOf } from '../../core/errors.ts';
import { sumOf } from '../../core/lists.ts';
import type { ContainerReading, DockerReading } from '../../core/snapshot.ts';
import { MINUTE_MS } from '../../core/units.ts';
import type { Effort } from '../../process/types.ts';
import {
  type AskDocker,
  hasTmpfsVolume,
  type ListedContainer,
  parseContainerList,
  parseInspection,
  parseStats,
  parseVmBytes,
} from './api.ts';

interface DockerOptions {
  findSockets(): string[];
  ask: AskDocker;
  now(): number;
  /** The engine runs in a VM that sleeps when idle, and that a question could wake. */
  maySleep: boolean;
}

interface Known {
  reading: ContainerReading;
  stats: Cadence;
  restarts: Cadence;
  hasTmpfsVolume?: boolean;
}

const CONTAINER_LIMIT = 1000;
const PARALLEL_REQUESTS = 4;
const SEARCH_EVERY_MS = 30_000;
const SLEEPING_EVERY_MS = 2 * MINUTE_MS;
const CALM_EVERY_MS = 30_000;
const VM_EVERY_MS = 5 * MINUTE_MS;
/** From this share of the VM on, every container's memory is read at each turn. */
const FILLING_SHARE = 0.5;
/** A socket file that nobody serves, or that this user may not use, is no Docker. */
const NO_ENGINE = new Set(['ENOENT', 'ECONNREFUSED', 'ENOTSOCK', 'EACCES', 'EPERM']);

/** Follows the containers through the Engine API. */
export class DockerWatch {
  private readonly listings = new Cadence();
  private readonly vmReads = new Cadence();
  private known = new Map<string, Known>();
  private vmBytes?: number;
  private state: 'absent' | 'idle' | 'asking' = 'asking';
  private wasSeen = false;

  constructor(private readonly options: DockerOptions) {}

  /** `undefined` on a machine without Docker. Throws when there is one and it does not answer. */
  async read(effort: Effort): Promise<DockerReading | undefined> {
    const { now, maySleep } = this.options;
    const restMs = { absent: SEARCH_EVERY_MS, idle: maySleep ? SLEEPING_EVERY_MS : 0, asking: 0 }[this.state];
    if (this.listings.take(now(), restMs)) {
      this.state = 'asking';
      const engine = await this.list();
      if (engine?.listed.length) return this.measure(engine.socket, engine.listed, effort);
      this.known.clear();
      this.vmBytes = undefined;
      this.state = engine ? 'idle' : 'absent';
    }
    // An engine that has been quit runs no containers: that is a reading, not blindness.
    return this.wasSeen ? { containers: [] } : undefined;
  }

  private async list(): Promise<{ socket: string; listed: ListedContainer[] } | undefined> {
    for (const socket of this.options.findSockets()) {
      try {
        const answer = await this.options.ask(socket, '/containers/json');
        this.wasSeen = true;
        return { socket, listed: parseContainerList(answer).slice(0, CONTAINER_LIMIT) };
      } catch (error) {
        if (NO_ENGINE.has(codeOf(error) ?? '')) continue;
        this.wasSeen = true;
        throw error;
      }
    }
    return undefined;
  }

  private async measure(socket: string, listed: ListedContainer[], effort: Effort): Promise<DockerReading> {
    const { ask, now } = this.options;
    if (!this.vmBytes || this.vmReads.isDue(now(), VM_EVERY_MS)) {
      this.vmBytes = parseVmBytes(await ask(socket, '/info'));
      this.vmReads.mark(now());
    }
    const usedBytes = sumOf(this.known.values(), ({ reading }) => reading.memoryBytes ?? 0);
    const statsMatter = effort.lit || usedBytes >= FILLING_SHARE * (this.vmBytes ?? Number.POSITIVE_INFINITY);
    const entries = listed.map((container) => {
      const { id, name, image } = container;
      const known = this.known.get(id) ?? { reading: { name, image }, stats: new Cadence(), restarts: new Cadence() };
      return { container, known };
    });
    this.known = new Map(entries.map(({ container, known }) => [container.id, known]));

    const queue = [...entries];
    const work = async (): Promise<void> => {
      for (let next = queue.pop(); next; next = queue.pop())
        await this.refresh(socket, next.container, next.known, statsMatter);
    };
    await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, work)).finally(() => queue.splice(0));
    return { vmBytes: this.vmBytes, containers: entries.map(({ known }) => known.reading) };
  }

  private async refresh(socket: string, container: ListedContainer, known: Known, statsMatter: boolean): Promise<void> {
    const { ask, now } = this.options;
    const { id, name, image, isRunning, isUnsteady } = container;
    const at = now();
    let { restarts, stopDeletes, ...usage } = known.reading;
    if (known.restarts.isDue(at, isUnsteady ? 0 : CALM_EVERY_MS)) {
      const answer = await ask(socket, `/containers/${id}/json`);
      const inspection = parseInspection(answer);
      // Its mounts never change. A proxy may not let us ask about volumes.
      known.hasTmpfsVolume ??= await hasTmpfsVolume(answer, (path) => ask(socket, path)).catch(() => undefined);
      restarts = inspection.restarts ?? restarts;
      stopDeletes = known.hasTmpfsVolume || (inspection.stopDeletes ?? stopDeletes);
      known.restarts.mark(at);
    }
    if (!isRunning) usage = { name };
    else if (known.stats.isDue(at, statsMatter || isUnsteady ? 0 : CALM_EVERY_MS)) {
      usage = { name, ...parseStats(await ask(socket, `/containers/${id}/stats?stream=false&one-shot=true`)) };
      known.stats.mark(at);
    }
    known.reading = { ...usage, id: id.slice(0, 12), name, image, restarts, stopDeletes };
  }
}
