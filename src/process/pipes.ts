// Follows a pipeline from one of its processes. Pure.
import { startedBefore } from './facts.ts';
import type { PipeEnd } from './types.ts';

type Started = { pid: number; identity?: string };

/** The processes that feed this one, or those that it feeds, however far. Two that only write into one pipe are strangers. */
export function stagesFrom(pid: number, direction: 'upstream' | 'downstream', ends: PipeEnd[]): number[] {
  const isUpstream = direction === 'upstream';
  const stages = new Set([pid]);
  for (const stage of stages) {
    const pipe = ends.find((end) => end.pid === stage && end.isInput === isUpstream)?.pipe;
    for (const end of ends) if (end.pipe === pipe && end.isInput !== isUpstream) stages.add(end.pid);
  }
  return [...stages].slice(1);
}

export const stagesAround = (pid: number, ends: PipeEnd[]): number[] => [
  ...stagesFrom(pid, 'upstream', ends),
  ...stagesFrom(pid, 'downstream', ends),
];

/** A shell starts nothing beside a foreground command but the stages of its pipeline. `siblings` are its other children. */
export function hasShellMovedOn(child: Started, siblings: Started[], ends: PipeEnd[]): boolean {
  const stages = stagesAround(child.pid, ends);
  return siblings.some(
    ({ pid, identity = '' }) => !stages.includes(pid) && startedBefore(child.identity ?? '', identity),
  );
}
