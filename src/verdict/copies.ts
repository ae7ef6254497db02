// Which part of a living session's group a kill takes.

import { groupBy, largest, sumOf } from '../core/lists.ts';
import { type Group, labelOf, makeGroup } from '../signals/groups.ts';
import { type WatchedProcess, withAncestors } from '../signals/observation.ts';

/**
 * A session's builds and tests are one group, and so is a crowd of one interpreter. A kill is judged by one name, so
 * it takes only the copies of the program and script that carry most of the load, with what they started.
 */
export function onlyCopies(group: Group, loadOf: (member: WatchedProcess) => number): Group {
  const { key, role, members } = group;
  if (role !== 'tool' && role !== 'work') return group;
  const programs = members.filter(({ reading }) => reading.kind !== 'shell' && !reading.zombie);
  const named = new Set(programs.length > 0 ? programs : members);
  const topOf = (member: WatchedProcess): WatchedProcess | undefined =>
    withAncestors(member).findLast((above) => named.has(above));
  const kinds = groupBy(members, (member) => {
    const top = topOf(member);
    return top && `${labelOf(top)}/${top.reading.script ?? ''}`;
  });
  // A shell that started them may have started the rest too.
  kinds.delete(undefined);
  const main = largest(kinds, ([, copies]) => sumOf(copies, loadOf));
  return main && kinds.size > 1 ? makeGroup(`${key}/${main[0]}`, role, main[1]) : group;
}
