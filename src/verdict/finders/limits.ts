import { sumOf } from '../../core/lists.ts';
import { plural } from '../../core/units.ts';
import type { Table } from '../../core/verdict.ts';
import { type Group, withoutIdlers } from '../../signals/groups.ts';
import { fixFor, isExplodingServer } from '../fixes.ts';
import { blameGroup, type Finder, topRanked } from './finder.ts';

/** A living session's command that holds less of what is in use is not the cause: its end would clear no alert. */
const RUNAWAY_SHARE = 0.1;

const NOUNS: Record<Table, [one: string, many?: string]> = {
  processes: ['process', 'processes'],
  ptys: ['pseudo-terminal'],
  files: ['open file'],
  watches: ['inotify watch', 'inotify watches'],
  ports: ['ephemeral port'],
};

export function tableFinder(table: Table): Finder {
  const countOf = ({ members }: Group): number =>
    table === 'processes' ? members.length : sumOf(members, ({ reading }) => reading[table] ?? 0);
  const describe = (group: Group): string => {
    const zombies = table === 'processes' ? group.members.filter(({ reading }) => reading.zombie).length : 0;
    return plural(countOf(group), ...NOUNS[table]) + (zombies > 0 ? `, ${zombies} of them zombies` : '');
  };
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
