import { elapsedMs, READING_LIFE_MS } from '../core/cadence.ts';
import type { Sections, Snapshot } from '../core/snapshot.ts';

export type Readings = Partial<Sections>;
export type SectionName = keyof Sections;

/** A machine may simply not have an optional section, so it counts as blind only once it has been in a snapshot. */
const SECTIONS: Record<SectionName, 'expected' | 'optional'> = {
  cpu: 'expected',
  memory: 'expected',
  disk: 'expected',
  volumes: 'optional',
  limits: 'expected',
  processes: 'expected',
  sessions: 'optional',
  docker: 'optional',
  files: 'optional',
};

/** False across a sleep, a stall or a clock set back, where a difference between two readings means nothing. */
export const isUnbroken = (earlierAt: number, at: number): boolean =>
  at >= earlierAt && at - earlierAt <= READING_LIFE_MS;

/** The newest reading of each section of a snapshot, until it is too old. */
export class LatestReadings {
  private readonly latest = new Map<SectionName, { at: number; value: unknown }>();
  private last: Readings = {};

  /** `blind` names the sections that could not be measured, and `changed` those that were read, lost or regained. */
  update(snapshot: Snapshot): { readings: Readings; blind: string[]; changed: SectionName[] } {
    const readings: Record<string, unknown> = {};
    const blind: string[] = [];
    const changed: SectionName[] = [];
    for (const name of Object.keys(SECTIONS) as SectionName[]) {
      if (snapshot[name] !== undefined) this.latest.set(name, { at: snapshot.at, value: snapshot[name] });
      const latest = this.latest.get(name);
      if (latest?.value && elapsedMs(latest.at, snapshot.at) <= READING_LIFE_MS) readings[name] = latest.value;
      else if (latest || SECTIONS[name] === 'expected') blind.push(name);
      if (snapshot[name] || readings[name] !== this.last[name]) changed.push(name);
    }
    this.last = readings;
    return { readings, blind, changed };
  }
}
