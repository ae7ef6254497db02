// A closer look at a few processes: what they hold together, with shared pages counted once, and which are stopped.
import type { ProcessFacts } from '../facts.ts';
import { sumWithoutForks } from '../tree.ts';
import type { TreeUsage } from '../types.ts';
import { parseTop, TOP, TOP_ARGS } from './footprints.ts';
import type { Mac } from './mac.ts';
import { PS } from './ps.ts';

/** A process that has called `exec`, in the flags that `ps` prints (xnu, proc.h). */
const P_EXEC = 0x4000;

/** Resident sizes stand still once a Mac swaps, so only then is `top` worth its cost. */
export function readUsage(mac: Mac, tree: ProcessFacts[], isSwapping: boolean): TreeUsage {
  const listing = mac.runSync(PS, ['-x', '-o', 'pid=,state=,flags=', '-p', tree.map(({ pid }) => pid).join(',')]);
  const states = [...listing.matchAll(/^ *(\d+) +(\S+) +([\da-f]+)$/gm)];
  const pidsOf = (matches: RegExpMatchArray[]): number[] => matches.map(([, pid]) => Number(pid));
  const programs = pidsOf(states.filter(([, , , flags]) => Number(`0x${flags}`) & P_EXEC));
  const footprints = parseTop(isSwapping ? mac.runSync(TOP, TOP_ARGS) : '');
  const rows = tree.map((row) => ({
    ...row,
    memoryBytes: footprints.get(row.pid) ?? row.memoryBytes,
    isFork: !programs.includes(row.pid),
  }));
  return {
    bytes: sumWithoutForks(rows),
    kind: footprints.size > 0 ? 'footprint' : 'resident',
    stoppedPids: pidsOf(states.filter(([, , state]) => state?.startsWith('T'))),
    // Its kernel ends a stopped process that has no handler for the signal, and shows no pending ones.
    hasEndPending: false,
  };
}
