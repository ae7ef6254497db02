// Follows a pipeline from one of its processes.

import { once } from '../core/once.ts';
import { startedBefore } from './facts.ts';
import { namedPipesOf, tryListPipeEnds } from './table.ts';
import type { PipeEnd } from './types.ts';

type Started = { pid: number; identity?: string };

type Direction = 'upstream' | 'downstream';

/** Two that only write into one pipe are strangers. `isOnlyEnd`: a pipe is passed only if nobody else holds this end of it. */
function follow(pids: number[], direction: Direction, ends: PipeEnd[], isOnlyEnd: boolean): number[] {
  const near = ends.filter(({ isInput }) => isInput === (direction === 'upstream'));
  const far = ends.filter(({ isInput }) => isInput !== (direction === 'upstream'));
  const stages = new Set(pids);
  for (const stage of stages) {
    for (const { pipe } of near.filter(({ pid }) => pid === stage)) {
      if (isOnlyEnd && near.some((end) => end.pipe === pipe && !stages.has(end.pid))) continue;
      for (const end of far) if (end.pipe === pipe) stages.add(end.pid);
    }
  }
  return [...stages].filter((pid) => !pids.includes(pid));
}

/** The processes that feed this one, or those that it feeds through either output, however far. */
export const stagesFrom = (pid: number, direction: Direction, ends: PipeEnd[]): number[] =>
  follow([pid], direction, ends, false);

/** The stages on one side of these that would be left with a broken or empty pipe if these were gone. */
export const stagesCutOff = (pids: number[], direction: Direction, ends: PipeEnd[]): number[] =>
  follow(pids, direction, ends, true);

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

/** The pipes that join some processes. The machine's are listed once, at the first question. */
export class Pipes<T extends { pid: number }> {
  readonly ends = once(tryListPipeEnds);

  constructor(private readonly among: T[]) {}

  /** Those that these write to, however far, as to a `tee`. */
  readersOf(writers: { pid: number }[]): T[] {
    const ends = this.endsFor(writers);
    const pids = writers.flatMap(({ pid }) => stagesFrom(pid, 'downstream', ends));
    return this.among.filter(({ pid }) => pids.includes(pid));
  }

  /** The readers whose input would end if these were gone. */
  readersCutOff(writers: { pid: number }[]): T[] {
    return this.cutOff(writers, 'downstream', this.endsFor(writers));
  }

  /** The writers that would have a broken pipe if these were gone. */
  writersCutOff(readers: { pid: number }[]): T[] {
    return this.cutOff(readers, 'upstream', this.ends());
  }

  private cutOff(gone: { pid: number }[], direction: Direction, ends: PipeEnd[]): T[] {
    const pids = gone.map(({ pid }) => pid);
    return stagesCutOff(pids, direction, ends).flatMap((pid) => this.among.find((one) => one.pid === pid) ?? []);
  }

  private endsFor(writers: { pid: number }[]): PipeEnd[] {
    const mayHaveReader = writers.some(({ pid }) => this.among.some((one) => one.pid !== pid));
    return mayHaveReader ? [...this.ends(), ...namedPipesOf(writers, this.among)] : [];
  }
}
