// The stages of a pipeline wait for each other, so one that queued behind another would wait for ever.

import { processTable } from '../../process/table.ts';

/** Those that feed this process, and those that it feeds. Two that only write into one pipe are strangers. */
export function stagesAround(pid: number, ends = processTable.listPipeEnds()): number[] {
  return [true, false].flatMap((isUpstream) => {
    const stages = new Set([pid]);
    for (const stage of stages) {
      const pipe = ends.find((end) => end.pid === stage && end.isInput === isUpstream)?.pipe;
      for (const end of ends) if (end.pipe === pipe && end.isInput !== isUpstream) stages.add(end.pid);
    }
    return [...stages].slice(1);
  });
}
