// The named pipes that join targets to other processes, on any descriptor.

import { constants } from 'node:fs';
import { tryList, tryReadLink, tryReadText, tryStat } from '../../store/files.ts';
import type { PipeEnd } from '../types.ts';
import { DESCRIPTOR_LIMIT, isOnAVolume } from './open-files.ts';

/** Those of its files that are `isWanted`, and open in one direction, at the position that a pipe never leaves. */
function endsOf(proc: string, pid: number, isWanted: (path: string) => boolean): PipeEnd[] {
  return tryList(`${proc}/${pid}/fd`)
    .slice(0, DESCRIPTOR_LIMIT)
    .flatMap((fd) => {
      const pipe = tryReadLink(`${proc}/${pid}/fd/${fd}`) ?? '';
      const info = isWanted(pipe) ? tryReadText(`${proc}/${pid}/fdinfo/${fd}`) : undefined;
      const [, octal] = /^pos:\s+0\nflags:\s+([0-7]+)/.exec(info ?? '') ?? [];
      const flags = Number.parseInt(octal ?? '', 8);
      return octal && !(flags & constants.O_RDWR) ? { pid, pipe, isInput: !(flags & constants.O_WRONLY) } : [];
    });
}

export function findNamedPipes(proc: string, targets: number[], all: number[]): PipeEnd[] {
  const own = targets.flatMap((target) => endsOf(proc, target, isOnAVolume));
  const paths = new Set(own.map(({ pipe }) => pipe));
  const ends = paths.size > 0 ? all.flatMap((one) => endsOf(proc, one, (path) => paths.has(path))) : [];
  const directionsOf = (some: PipeEnd[]): number => new Set(some.map(({ isInput }) => isInput)).size;
  return [...paths].flatMap((path) => {
    const same = ends.filter(({ pipe }) => pipe === path);
    // One that holds both ends only passes tokens, as the jobs of `make` do.
    const oneWay = same.filter((end) => directionsOf(same.filter(({ pid }) => pid === end.pid)) === 1);
    // Asked last, since a dead mount does not answer.
    return directionsOf(oneWay) === 2 && tryStat(path)?.isFIFO() ? oneWay : [];
  });
}
