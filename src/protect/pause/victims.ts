// Which of a command's processes go when it is ended. Pure. Only what can be run again: the monitor can keep the rest
// paused and call the person, while `run` was asked to stop its job, whatever that is.

import { isRepeatableKind } from '../../core/kinds.ts';
import { walkUp } from '../../process/tree.ts';
import { isPassive } from '../../signals/disposable.ts';
import { type WatchedProcess, withAncestors } from '../../signals/observation.ts';
import { mayEndForRoom } from '../../signals/who-may-end-what.ts';
import type { AgentCommand } from '../commands.ts';
import { bytesOf } from '../commands.ts';

/**
 * Its tests, builds and searches with their helpers, parents first. The shells above them go too, since they would take
 * the end for a result and go on with their line. Empty where most of the memory is held by something else.
 */
export function findVictims({ members, bytes }: AgentCommand): WatchedProcess[] {
  const inCommand = new Set(members);
  const work = new Set<WatchedProcess>();
  for (const member of members) {
    const { kind, detached } = member.reading;
    const isHelper = !!member.parent && work.has(member.parent) && !detached && !isRepeatableKind(kind);
    if (isHelper || mayEndForRoom(member)) work.add(member);
  }
  // A `make` is not ended above an encode that it waits for.
  const lasting = members.filter((member) => isRepeatableKind(member.reading.kind) && !work.has(member));
  for (const above of lasting.flatMap(withAncestors)) work.delete(above);
  if (bytesOf(work) <= bytes / 2) return [];

  // All of the command is paused and given up, so there is no need to ask what each shell waits for, as `--kill` does.
  const shellAbove = ({ parent }: WatchedProcess): WatchedProcess | undefined =>
    parent && inCommand.has(parent) && isPassive(parent.reading) && !parent.reading.detached ? parent : undefined;
  const going = new Set([...work].flatMap((member) => walkUp(member, shellAbove)));
  return members.filter((member) => going.has(member));
}
