// A footprint is what Activity Monitor calls a process's memory. Unlike the resident size, it counts compressed pages.
import { Cadence } from '../../core/cadence.ts';
import { GiB, KiB, MINUTE_MS } from '../../core/units.ts';
import type { Effort, OnFault } from '../types.ts';
import type { Mac } from './mac.ts';
import { isUnmeasured, type PsRow } from './ps.ts';

export const TOP = '/usr/bin/top';
export const TOP_ARGS = ['-l', '1', '-s', '0', '-F', '-R', '-o', 'mem', '-stats', 'pid,mem'];

const ROW = /^(\d{1,7})[*-]? +(\d{1,9})([BKMGT])[+-]?(?: |$)/gm;

/** Footprints by PID, from the last table whose columns begin with PID and MEM. */
export function parseTop(text: string): Map<number, number> {
  const tables = text.split(/^PID +MEM\b.*$/m);
  const rows = tables.length > 1 ? [...(tables.at(-1) as string).matchAll(ROW)] : [];
  return new Map(rows.map(([, pid, size, unit = '']) => [Number(pid), Number(size) * KiB ** 'BKMGT'.indexOf(unit)]));
}

const EVERY_MS = { lit: 20_000, compressing: MINUTE_MS, calm: 10 * MINUTE_MS };
/** With this share of RAM in the compressor, resident sizes say little. */
const LARGE_COMPRESSOR_SHARE = 0.15;
const TIMEOUT_MS = 8000;
/** top prints four digits at most, so from here on its step is a whole GiB. */
const COARSE_FROM_BYTES = 9.7 * GiB;

interface Known {
  startedAt: number;
  footprintBytes: number;
  residentBytes: number;
}

/**
 * Footprints from `top`, which is too costly for every scan. In between, a process is given its last footprint plus
 * what its resident size has done since, so that its memory does not jump as `top` comes and goes.
 */
export class Footprints {
  private readonly reads = new Cadence();
  private known = new Map<number, Known>();

  constructor(
    private readonly mac: Mac,
    private readonly onFault: OnFault,
  ) {}

  /** Starts `top` if it is due. Join its answer with a listing of the same moment: it has no start times. */
  async read(effort: Effort, compressorShare: number): Promise<Map<number, number> | undefined> {
    const state = effort.lit ? 'lit' : compressorShare >= LARGE_COMPRESSOR_SHARE ? 'compressing' : 'calm';
    if (!this.reads.take(this.mac.now(), EVERY_MS[state])) return undefined;
    try {
      const footprints = parseTop(await this.mac.run(TOP, TOP_ARGS, TIMEOUT_MS));
      if (footprints.size === 0) throw new Error(`${TOP} printed no table`);
      return footprints;
    } catch (error) {
      this.onFault('footprints', error);
      return undefined;
    }
  }

  join(rows: PsRow[], footprints: Map<number, number>): void {
    const known = new Map<number, Known>();
    for (const row of rows) {
      const measured = footprints.get(row.pid);
      if (!measured) continue;
      const estimate = this.bytesOf(row);
      const isWithinRounding = measured >= COARSE_FROM_BYTES && Math.abs(estimate - measured) < GiB;
      const footprintBytes = isWithinRounding ? estimate : measured;
      known.set(row.pid, { startedAt: row.startedAt, footprintBytes, residentBytes: row.residentBytes });
    }
    this.known = known;
  }

  bytesOf(row: PsRow): number {
    const { pid, startedAt, residentBytes, state } = row;
    const known = this.known.get(pid);
    if (known?.startedAt !== startedAt || state[0] === 'Z') return residentBytes;
    if (isUnmeasured(row)) return known.footprintBytes;
    return Math.max(0, known.footprintBytes + residentBytes - known.residentBytes);
  }
}
