import { READING_LIFE_MS, type Sections, type Snapshot } from '../core/snapshot.ts';

export type Readings = Partial<Sections>;
type SectionName = keyof Sections;

const SECTIONS: SectionName[] = ['cpu', 'memory', 'disk', 'limits', 'processes', 'sessions', 'docker', 'files'];
/** A machine may simply not have these, so never hearing of them is no blindness. */
const OPTIONAL: SectionName[] = ['sessions', 'docker', 'files'];

/** The newest reading of each section, for as long as it may be believed. */
export class LatestReadings {
  #latest = new Map<SectionName, { at: number; value: unknown }>();

  update(snapshot: Snapshot): { readings: Readings; blind: string[] } {
    const readings: Record<string, unknown> = {};
    const blind: string[] = [];
    for (const name of SECTIONS) {
      if (snapshot[name] !== undefined) this.#latest.set(name, { at: snapshot.at, value: snapshot[name] });
      const latest = this.#latest.get(name);
      if (latest?.value && Math.abs(snapshot.at - latest.at) <= READING_LIFE_MS) readings[name] = latest.value;
      else if (latest || !OPTIONAL.includes(name)) blind.push(name);
    }
    return { readings, blind };
  }
}
