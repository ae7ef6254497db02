import { sumOf } from '../../core/lists.ts';
import { plural } from '../../core/units.ts';
import { type Group, withoutIdlers } from '../../signals/groups.ts';
import { fixFor, isExplodingServer } from '../fixes.ts';
import { blameGroup, type Finder, topRanked } from './finder.ts';

/** A living session's command that holds less of what is in use is not the cause: its end would clear no alert. */
const RUNAWAY_SHARE = 0.1;

const ptysOf = ({ members }: Group): number => sumOf(members, ({ reading }) => reading.ptys ?? 0);

function describeCount({ members }: Group): string {
  const zombies = members.filter(({ reading }) => reading.zombie).length;
  return plural(members.length, 'process', 'processes') + (zombies > 0 ? `, ${zombies} of them zombies` : '');
}

function finderOf(
  table: 'processes' | 'ptys',
  countOf: (group: Group) => number,
  describe: (group: Group) => string,
): Finder {
  return ({ machine, readings, groups }) => {
    // Most of a full table may be out of sight, or spread thin, and then even the largest group is a bystander.
    const bar = RUNAWAY_SHARE * (readings.limits?.[table]?.used ?? 0);
    return topRanked(groups, countOf).map((group, place) => {
      const isRunaway = place === 0 && (group.role === 'tool' || isExplodingServer(group)) && countOf(group) >= bar;
      const blamed = isRunaway ? withoutIdlers(group, countOf) : group;
      return blameGroup(blamed, machine.uid, describe(blamed), fixFor(blamed, isRunaway));
    });
  };
}

export const findProcessCulprits = finderOf('processes', ({ members }) => members.length, describeCount);
export const findPtyCulprits = finderOf('ptys', ptysOf, (group) => plural(ptysOf(group), 'pseudo-terminal'));
