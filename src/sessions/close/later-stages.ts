// The later stages of a unit's pipelines, as in `server | gzip`. They finish on the end of their input, not on a signal.

import { lostFrom } from '../../core/lists.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { awaitExits, type Ending, terminate } from '../../process/end/terminate.ts';
import { Pipes } from '../../process/pipes.ts';
import { processTable } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import { findProgram } from '../../programs/catalogue.ts';
import { hasMoreToDo } from '../../signals/disposable.ts';

/** For a stage whose input will not end, since something that lives on holds it open. */
const DRAIN_MS = 2000;

/**
 * What reads a log or a program that may save on TERM, and any filter or archiver. Behind a program that just dies, another
 * reader might take a part for the whole, so it is ended with that program.
 */
export function laterStagesOf(
  all: ProcessReading[],
  pipes: Pipes<ProcessReading>,
  root?: ProcessReading,
): ProcessReading[] {
  const readers = pipes.readersOf(all);
  if (readers.length === 0) return [];
  const passesOn = (one: ProcessReading): boolean =>
    readers.includes(one) && (!hasMoreToDo(one, all) || !!findProgram(one.name)?.isLongWork);
  const maySave = ({ pid, name, kind, listens }: ProcessReading): boolean => {
    const [output, errors] = pipes.ends().filter((end) => end.pid === pid && !end.isInput);
    // Node catches TERM whatever its script does.
    const mayHaveHandler = findProgram(name)?.runtime !== 'javascript' || kind === 'server' || !!listens;
    return (
      (!!errors && errors.pipe === output?.pipe) || (mayHaveHandler && processTable.mayHandleSignal(pid, 'SIGTERM'))
    );
  };
  const stages = [...readers.filter(passesOn), ...pipes.readersOf(all.filter((one) => !passesOn(one) && maySave(one)))];
  const tree = new ProcessTree(all);
  // A client does not leave when its input ends, and the unit's own script would take its next step.
  const mayFinish = (one: ProcessReading): boolean =>
    (one !== root || one.kind !== 'shell') && tree.withDescendants([one]).every(({ kind }) => kind !== 'agent');
  // In `gzip < <(server)` the writer is below its reader.
  const partsOf = (stage: ProcessReading): ProcessReading[] =>
    tree.withDescendants([stage]).filter((one) => !pipes.readersOf([one]).includes(stage));
  return [...new Set(stages.filter(mayFinish).flatMap(partsOf))];
}

/** Once their writers are gone. Those that stay are ended, again from the front. */
export async function drain(stages: ProcessReading[], graceMs: number): Promise<Ending<ProcessReading>[]> {
  const slow = await awaitExits(stages, DRAIN_MS);
  if (slow.length === 0) return [];
  const pipes = new Pipes(slow);
  const strangers = pipes.ends().filter((end) => !end.isInput && !slow.some(({ pid }) => pid === end.pid));
  await awaitExits(lostFrom(slow, pipes.readersOf(strangers)), graceMs);
  const left = await awaitExits(slow, 0);
  const front = lostFrom(left, laterStagesOf(left, pipes));
  // A ring of pipes has no front.
  if (front.length === 0) return terminate(left, { graceMs });
  return [...(await terminate(front, { graceMs })), ...(await drain(lostFrom(left, front), graceMs))];
}
