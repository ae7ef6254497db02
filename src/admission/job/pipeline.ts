// The stages of a pipeline wait for each other, so one that queued behind another would wait for ever.

import { LSOF, parseLsof } from '../../process/darwin/lsof.ts';
import { type RunSync, runSync } from '../../process/darwin/ps.ts';
import { tryReadLink } from '../../process/linux/open-files.ts';
import { listProcessTable } from '../../process/table.ts';

/** A process whose standard input or output is this pipe. */
interface PipeEnd {
  pid: number;
  pipe: string;
  isInput: boolean;
}

/** A Mac gives each end an address, and names the other end after an arrow. */
export function readMacPipeEnds(run: RunSync = runSync): PipeEnd[] {
  return parseLsof(run(LSOF, ['-nPw', '-a', '-d', '0,1', '-Fftdn'])).flatMap(({ pid, f, t, d, n }) => {
    const pipe = f === '0' ? d : n?.replace('->', '');
    return t === 'PIPE' && pipe ? { pid, pipe, isInput: f === '0' } : [];
  });
}

function readLinuxPipeEnds(): PipeEnd[] {
  return listProcessTable().flatMap(({ pid }) =>
    [0, 1].flatMap((fd) => {
      const pipe = tryReadLink(`/proc/${pid}/fd/${fd}`);
      return pipe?.startsWith('pipe:') ? { pid, pipe, isInput: fd === 0 } : [];
    }),
  );
}

/** Those that feed this process, and those that it feeds. Two that only write into one pipe are strangers. */
export function stagesAround(
  pid: number,
  ends = process.platform === 'darwin' ? readMacPipeEnds() : readLinuxPipeEnds(),
): number[] {
  return [true, false].flatMap((isUpstream) => {
    const stages = new Set([pid]);
    for (const stage of stages) {
      const pipe = ends.find((end) => end.pid === stage && end.isInput === isUpstream)?.pipe;
      for (const end of ends) if (end.pipe === pipe && end.isInput !== isUpstream) stages.add(end.pid);
    }
    return [...stages].slice(1);
  });
}
