// Which part of a living session's group a kill takes.

import { groupBy, largest, sumOf } from '../core/lists.ts';
import { type Group, labelOf, makeGroup, startersAmong } from '../signals/groups.ts';
import { type WatchedProcess, withAncestors } from '../signals/observation.ts';
import { isRealShare } from './finders/finder.ts';

/** Of the largest load, what counts as just as much. Which of such equals leads changes from scan to scan. */
const EQUAL_SHARE = 0.8;

/** The same for every copy of one program and script. */
export const copyKeyOf = (one: WatchedProcess): string => `${labelOf(one)}/${one.reading.script ?? ''}`;

/**
 * A session's builds and tests are one group, and so is a crowd of one interpreter. A kill is judged by one name, so
 * it takes only the copies of the program and script that carry the most load, with what they started.
 * `undefined` when the load is spread over so many scripts that to end one would change nothing.
 */
export function onlyCopies(group: Group, loadOf: (member: WatchedProcess) => number): Group | undefined {
  const { key, role, members } = group;
  if (role !== 'tool' && role !== 'work') return group;
  const tops = new Set(startersAmong(members.filter(({ reading }) => !reading.zombie)));
  const scripts = groupBy(members, (member) => {
    const top = withAncestors(member).find((above) => tops.has(above));
    return top && copyKeyOf(top);
  });
  // A shell that started them may have started the rest too.
  scripts.delete(undefined);
  if (scripts.size <= 1) return group;
  const all = Array.from(scripts, ([name, copies]) => ({ name, copies, load: sumOf(copies, loadOf) }));
  const most = largest(all, ({ load }) => load)?.load ?? 0;
  const equals = all.filter(({ load }) => load >= EQUAL_SHARE * most);
  const eldest = largest(equals, ({ copies }) => -(copies[0] as WatchedProcess).reading.startedAt);
  if (!eldest || !isRealShare(most, sumOf(members, loadOf))) return undefined;
  return makeGroup(`${key}/${eldest.name}`, role, eldest.copies);
}
