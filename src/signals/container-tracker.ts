import type { ContainerReading } from '../core/snapshot.ts';
import { HOUR_MS } from '../core/units.ts';
import type { WatchedContainer } from './observation.ts';
import { isUnbroken } from './readings.ts';
import { Averager, firstSize } from './usage.ts';

/** Between two readings. Docker waits 100 ms at least before each, so a count that leaps further is wrong. */
const MOST_RESTARTS = 300;

/** Follows each container from reading to reading: its growth, its CPU use and its restarts. */
export class ContainerTracker {
  list: WatchedContainer[] = [];
  private lastReadings = new Map<string, ContainerReading>();
  private readAt?: number;

  scan(at: number, readings: ContainerReading[]): void {
    const lastAt = this.readAt;
    const averager = new Averager(at, lastAt);
    const known = new Map(this.list.map((container) => [container.name, container]));
    this.list = readings.map((reading) => {
      const { id, name, image, memoryBytes = 0, cpuSeconds, restarts, stopDeletes } = reading;
      const [container, last] = [known.get(name), this.lastReadings.get(name)];
      if (!container || !last) {
        const first = {
          ...firstSize(memoryBytes, lastAt !== undefined),
          cores: 0,
          id,
          name,
          image,
          stopDeletes,
          restartedAt: [],
        };
        averager.begin(first);
        return first;
      }
      // A size that was not read is no zero to have grown from.
      if (last.memoryBytes === undefined) container.spans = undefined;
      container.id = id;
      container.stopDeletes = stopDeletes;
      averager.addSize(container, memoryBytes);
      averager.addCpu(container, (cpuSeconds ?? 0) - (last.cpuSeconds ?? cpuSeconds ?? 0), false);
      container.restartedAt = container.restartedAt.filter((then) => then <= at && at - then < HOUR_MS);
      // Across a gap, a higher count does not say when the restart was.
      const added = isUnbroken(lastAt as number, at) ? (restarts ?? 0) - (last.restarts ?? restarts ?? 0) : 0;
      for (let n = 0; n < Math.min(added, MOST_RESTARTS); n++) container.restartedAt.push(at);
      return container;
    });
    this.lastReadings = new Map(readings.map((reading) => [reading.name, reading]));
    this.readAt = at;
  }
}
