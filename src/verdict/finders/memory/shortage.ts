// How large a shortage of memory is, and what explains a real share of it.
import type { Observation } from '../../../signals/observation.ts';
import { isGrowing, risesOf } from '../../../signals/usage.ts';
import { hasEased } from '../../easing.ts';
import { isRealShare } from '../finder.ts';
import type { Candidate } from './candidate.ts';

/** Shares of RAM: the least gain that matters to the machine, and the least that a shortage is taken to be about. */
const REAL_GAIN_SHARE = 0.02;
const LEAST_SHARE = 0.25;

export interface Shortage {
  /** What is in use beside resident models, or was a moment ago. */
  wholeBytes: number;
  /** What the machine has gained over each time of `risesOf`, or had a moment ago. */
  rises: number[];
  realGainBytes: number;
  /** What processes have just given back. */
  releasedBytes: number;
  hasEased: boolean;
}

export function shortageOf({ machine: { ramBytes }, readings, totals, memoryAccounts }: Observation): Shortage {
  const { demand, inProcesses } = memoryAccounts ?? {};
  const releasedBytes = inProcesses ? Math.max(0, inProcesses.secondsAgoBytes - inProcesses.bytes) : 0;
  const modelBytes = readings.processes ? totals.modelBytes : 0;
  const usedBytes = Math.min(ramBytes, (readings.memory?.usedBytes ?? 0) + releasedBytes);
  const wholeBytes = Math.max(usedBytes - modelBytes, LEAST_SHARE * ramBytes);
  const realGainBytes = REAL_GAIN_SHARE * ramBytes;
  const rises = demand ? risesOf(demand).map((rise) => Math.max(realGainBytes, rise + releasedBytes)) : [];
  const leftBytes = wholeBytes - releasedBytes;
  return { wholeBytes, rises, realGainBytes, releasedBytes, hasEased: hasEased('memory', leftBytes, wholeBytes) };
}

/** By what it holds, unless something larger has just gone, or by what it has gained of the machine's growth. */
export function explains({ size, members, sort }: Candidate, shortage: Shortage, isForecast: boolean): boolean {
  const { wholeBytes, rises, realGainBytes, releasedBytes } = shortage;
  if (isRealShare(size.bytes, wholeBytes, members) && (size.bytes > releasedBytes || sort === 'unwanted')) return true;
  const isRealGain = (rise: number, index: number): boolean =>
    isRealShare(rise, rises[index] ?? realGainBytes, members) && (isForecast || rise >= realGainBytes);
  return isGrowing(size) && risesOf(size).some(isRealGain);
}
