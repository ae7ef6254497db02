import { statSync } from 'node:fs';
import { MINUTE_MS } from '../core/units.ts';
import type { Unit } from './unit.ts';

function changedAt(path: string): number {
  try {
    return Math.round(statSync(path).mtimeMs);
  } catch {
    return 0;
  }
}

/** 0 when there has been none. A file from before the clock was set back would vouch for a hung agent, so it is left out. */
export function lastHeartbeatAt({ heartbeats }: Unit, now = Date.now()): number {
  return Math.max(0, ...heartbeats.map(changedAt).filter((at) => at <= now + MINUTE_MS));
}
