import { askPerson, type Fix } from '../../core/fix.ts';
import { groupBy, sumOf } from '../../core/lists.ts';
import type { PortsLimit, ProcessReading } from '../../core/snapshot.ts';
import { plural } from '../../core/units.ts';
import type { Table } from '../../core/verdict.ts';
import { type Group, labelOf, leadersOf, mergeGroups, withoutIdlers } from '../../signals/groups.ts';
import type { WatchedProcess } from '../../signals/observation.ts';
import { fixFor, isExplodingServer } from '../fixes.ts';
import { blameGroup, type CulpritDraft, explaining, type Finder, isRealShare, withUnexplained } from './finder.ts';

const NOUNS: Record<Table, [one: string, many?: string]> = {
  processes: ['process', 'processes'],
  ptys: ['pseudo-terminal'],
  files: ['open file'],
  watches: ['inotify watch', 'inotify watches'],
  ports: ['ephemeral port'],
};

const RAISE_WATCHES = askPerson(
  'close editors and dev servers that are not needed, or raise fs.inotify.max_user_watches',
);
const REUSE_CONNECTIONS: Fix = {
  action: 'wait',
  text: 'if a command of yours opens them, make it reuse connections or slow it down; else wait, as each is freed within a minute',
  personText: 'slow down what opens them; reboot if they stay once it has stopped',
};

/** Linux gives each thread a place in the process table. */
const heldBy = (reading: ProcessReading, table: Table): number =>
  table === 'processes' ? (reading.threads ?? 1) : (reading[table] ?? 0);

function describeProcesses({ members }: Group, places: number): string {
  const zombies = members.filter(({ reading }) => reading.zombie).length;
  const threads = places > members.length ? ` with ${places} threads` : '';
  return plural(members.length, ...NOUNS.processes) + threads + (zombies > 0 ? `, ${zombies} of them zombies` : '');
}

/** What each of several sessions has of its own: itself, an MCP server or a dev server. Each may hold only a little. */
function copiesAcrossSessions(groups: Group[]): Group[] {
  const nameOf = ({ role, members }: Group): string => {
    const leader = leadersOf(members)[0] as WatchedProcess;
    const isServer = role === 'foreign' && leader.standing === 'command' && leader.reading.kind === 'server';
    return role === 'session' || role === 'mcp' || isServer ? `${role}/${labelOf(leader)}` : '';
  };
  return [...groupBy(groups, nameOf)].flatMap(([name, like]) =>
    name && like[0] ? mergeGroups(`copies/${name}`, like[0].role, like) : [],
  );
}

function blameClosed({ closed = 0, closedTo }: PortsLimit): CulpritDraft {
  const peer = closedTo ? `, most of them to port ${closedTo}` : '';
  const text = `${closed} ephemeral ports are kept by closed connections (TIME_WAIT)${peer}: which program opened them is not visible`;
  return { key: 'closed-ports', text, fix: REUSE_CONNECTIONS, members: [] };
}

export function tableFinder(table: Table): Finder {
  const countOf = ({ members }: Group): number => sumOf(members, ({ reading }) => heldBy(reading, table));
  const describe = (count: number): string => plural(count, ...NOUNS[table]);
  return ({ machine, readings, groups }) => {
    const limit: PortsLimit | null | undefined = readings.limits?.[table];
    const { used = 0, closed = 0 } = limit ?? {};
    const holders = groups.filter((group) => countOf(group) > 0);
    const alone = explaining(holders, countOf, used);
    const named = alone.length > 0 ? alone : explaining(copiesAcrossSessions(holders), countOf, used);
    const drafts = named.map((group, place) => {
      const isMain = place === 0 && countOf(group) > closed && alone.length > 0;
      const isRunaway = isMain && (group.role === 'tool' || isExplodingServer(group));
      const blamed = isRunaway ? withoutIdlers(group, countOf) : group;
      const holding = table === 'processes' ? describeProcesses(blamed, countOf(blamed)) : describe(countOf(blamed));
      return blameGroup(blamed, machine.uid, holding, fixFor(blamed, isRunaway));
    });
    if (limit && isRealShare(closed, used)) {
      drafts.splice(named.filter((group) => countOf(group) > closed).length, 0, blameClosed(limit));
    }
    const inSight = sumOf(holders, countOf) + closed;
    const fix = table === 'watches' ? RAISE_WATCHES : undefined;
    return withUnexplained(drafts, { key: table, whole: used, inSight, describe, fix });
  };
}
