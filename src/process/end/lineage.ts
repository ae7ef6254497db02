// Who descends from whom, among processes that are about to be signalled.
import { readVisible } from '../facts.ts';
import { walkUp } from '../tree.ts';
import type { Kernel } from './kernel.ts';

/** By PID: its ancestors, nearest first. Reads a generation at a time, since each read spawns `ps` on a Mac. */
export function readLineages(pids: number[], kernel: Kernel): Map<number, number[]> {
  const parents = new Map<number, number>();
  let generation = pids;
  while (generation.length > 0) {
    const found = readVisible(kernel, generation);
    for (const { pid, ppid } of found) parents.set(pid, ppid);
    generation = [...new Set(found.map(({ ppid }) => ppid))].filter((pid) => pid > 0 && !parents.has(pid));
  }
  return new Map(pids.map((pid) => [pid, walkUp(pid, (each) => parents.get(each) || undefined).slice(1)]));
}

/** Groups processes so that each comes in a later wave than any of the others that it descends from. */
export function spawnersFirst<T extends { pid: number }>(members: T[], lineages: Map<number, number[]>): T[][] {
  const pids = new Set(members.map(({ pid }) => pid));
  const waves: T[][] = [];
  for (const member of members) {
    const depth = (lineages.get(member.pid) ?? []).filter((pid) => pids.has(pid)).length;
    waves[depth] ??= [];
    waves[depth].push(member);
  }
  return waves.filter(Boolean);
}
