import { sumOf } from '../../model/lists.ts';
import { plural } from '../../model/units.ts';
import type { Group } from '../../signals/groups.ts';
import { accuse } from '../accuse.ts';
import { fixFor } from '../fixes.ts';
import { type Finder, leaders } from '../suspect.ts';

const ptysOf = ({ members }: Group): number => sumOf(members, ({ reading }) => reading.ptys ?? 0);

function describeCount({ members }: Group): string {
  const zombies = members.filter(({ reading }) => reading.zombie).length;
  return plural(members.length, 'process', 'processes') + (zombies > 0 ? `, ${zombies} of them zombies` : '');
}

export const findProcessCulprits: Finder = ({ observation: { host }, groups }) =>
  leaders(groups, ({ members }) => members.length).map((group, place) => {
    const isRunaway = place === 0 && group.role === 'tool';
    return accuse(group, host.uid, describeCount(group), fixFor(group, { uid: host.uid, isRunaway }));
  });

export const findPtyCulprits: Finder = ({ observation: { host }, groups }) =>
  leaders(groups, ptysOf).map((group, place) => {
    const isRunaway = place === 0 && group.role === 'tool';
    const holding = plural(ptysOf(group), 'pseudo-terminal');
    return accuse(group, host.uid, holding, fixFor(group, { uid: host.uid, isRunaway }));
  });
