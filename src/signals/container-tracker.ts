import type { ContainerReading } from '../core/snapshot.ts';
import { HOUR_MS } from '../core/units.ts';
import type { WatchedContainer } from './observation.ts';
import { isUnbroken } from './readings.ts';
import { Averager, firstSize } from './usage.ts';

/** Follows each container from reading to reading: its growth, its CPU use and its restarts. */
export class ContainerTracker {
  list: WatchedContainer[] = [];
  private lastReadings = new Map<string, ContainerReading>();
  private readAt?: number;

  scan(at: number, readings: ContainerReading[]): void {
    const lastAt = this.readAt;
    const averager = new Averager(Math.max(0, at - (lastAt ?? at)));
    const known = new Map(this.list.map((container) => [container.name, container]));
    this.list = readings.map((reading) => {
      const { name, image, memoryBytes = 0, cpuSeconds, restarts } = reading;
      const [container, last] = [known.get(name), this.lastReadings.get(name)];
      if (!container || !last) {
        return { ...firstSize(memoryBytes, lastAt !== undefined), cores: 0, name, image, restartedAt: [] };
      }
      averager.addSize(container, memoryBytes);
      averager.addCpu(container, (cpuSeconds ?? 0) - (last.cpuSeconds ?? cpuSeconds ?? 0), false);
      container.restartedAt = container.restartedAt.filter((then) => then <= at && at - then < HOUR_MS);
      // Across a gap, a higher count does not say when the restart was.
      const hasRestarted = (restarts ?? 0) > (last.restarts ?? Number.POSITIVE_INFINITY);
      if (hasRestarted && isUnbroken(lastAt as number, at)) container.restartedAt.push(at);
      return container;
    });
    this.lastReadings = new Map(readings.map((reading) => [reading.name, reading]));
    this.readAt = at;
  }
}
