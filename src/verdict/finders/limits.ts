import { askPerson, type Fix } from '../../core/fix.ts';
import { groupBy, largest, sumOf } from '../../core/lists.ts';
import type { PortsLimit, ProcessReading } from '../../core/snapshot.ts';
import { plural } from '../../core/units.ts';
import { TABLE_NOUNS, type Table } from '../../core/verdict.ts';
import { type Group, labelOf, leadersOf, makeGroup, mergeGroups, withoutIdlers } from '../../signals/groups.ts';
import type { WatchedProcess } from '../../signals/observation.ts';
import { hourGain } from '../../signals/usage.ts';
import { onlyCopies } from '../copies.ts';
import { fixFor, isExplodingServer } from '../fixes.ts';
import {
  blameGroup,
  type CulpritDraft,
  explaining,
  type Finder,
  isMainShare,
  isRealShare,
  withUnexplained,
} from './finder.ts';
import { withLeftServersJoined } from './memory/together.ts';

type Holders = Pick<Group, 'members'>;

/** What was taken lately counts this many times more, so a leak is blamed before a large holder that is steady. */
const GAIN_WEIGHT = 5;

const RAISE_WATCHES = askPerson(
  'close editors and dev servers that are not needed, or raise fs.inotify.max_user_watches',
);
const REUSE_CONNECTIONS: Fix = {
  action: 'wait',
  text: 'if a command of yours opens them, make it reuse connections or slow it down; else wait, as each is freed within a minute',
  personText: 'slow down what opens them; save work and reboot if they stay once it has stopped',
};

/** Linux gives each thread a place in the process table. */
const heldBy = (reading: ProcessReading, table: Table): number =>
  table === 'processes' ? (reading.threads ?? 1) : (reading[table] ?? 0);

function describeProcesses({ members }: Group, places: number): string {
  const zombies = members.filter(({ reading }) => reading.zombie).length;
  const threads = places > members.length ? ` with ${places} threads` : '';
  return (
    plural(members.length, ...TABLE_NOUNS.processes) + threads + (zombies > 0 ? `, ${zombies} of them zombies` : '')
  );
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

/** A session's work, and its MCP servers of one name, are groups of unrelated programs. Only those that hold count. */
function onlyHolders(group: Group, table: Table): Group {
  const { key, role, members } = group;
  if (table === 'processes' || (role !== 'work' && role !== 'mcp')) return group;
  const held = ({ reading }: WatchedProcess): number => heldBy(reading, table);
  const most = held(largest(members, held) as WatchedProcess);
  const holders = members.filter((member) => isRealShare(held(member), most));
  return holders.length === members.length ? group : makeGroup(`${key}/${table}`, role, holders);
}

export function tableFinder(table: Table): Finder {
  const countOf = ({ members }: Holders): number => sumOf(members, ({ reading }) => heldBy(reading, table));
  const gainOf = ({ members }: Holders): number =>
    sumOf(members, ({ held }) => (held?.[table] ? Math.max(0, hourGain(held[table])) : 0));
  const weightOf = (group: Holders): number => countOf(group) + GAIN_WEIGHT * gainOf(group);
  const describe = (count: number): string => plural(count, ...TABLE_NOUNS[table]);
  return ({ machine, readings, groups }) => {
    const limit: PortsLimit | null | undefined = readings.limits?.[table];
    const { used = 0, max = 0, closed = 0 } = limit ?? {};
    const all = groups.filter((group) => countOf(group) > 0);
    const inSight = sumOf(all, countOf) + closed;
    const whole = used + GAIN_WEIGHT * sumOf(all, gainOf);
    const isMain = (group: Group): boolean => isMainShare(weightOf(group), whole);
    const holders = [...all.filter(isMain), ...withLeftServersJoined(all.filter((group) => !isMain(group)))];
    const alone = explaining(holders, weightOf, whole);
    const named = alone.length > 0 ? alone : explaining(copiesAcrossSessions(holders), weightOf, whole);
    const isRunaway = (group: Group): boolean => {
      const isCommand = group.role === 'tool' || isExplodingServer(group);
      if (group !== alone[0] || countOf(group) <= closed) return false;
      // The desktop's own processes are a good part of their table, so there a crowd need not be most of it.
      if (table === 'processes') return isCommand && !isMainShare(used - inSight, used);
      // A forecast alone ends nothing. To wait for work that leaks is to wait for the table to be full.
      const leaks = group.role === 'work' && isRealShare(gainOf(group), countOf(group));
      return isMainShare(used, max) && isMain(group) && (isCommand || leaks);
    };
    const drafts = named.map((group) => {
      const part = onlyHolders(group, table);
      const runaway =
        isRunaway(group) && onlyCopies(withoutIdlers(part, countOf), (one) => weightOf({ members: [one] }));
      const blamed = runaway || part;
      const holding = table === 'processes' ? describeProcesses(blamed, countOf(blamed)) : describe(countOf(blamed));
      return blameGroup(blamed, machine.uid, holding, fixFor(blamed, !!runaway));
    });
    if (limit && isRealShare(closed, used)) {
      drafts.splice(named.filter((group) => countOf(group) > closed).length, 0, blameClosed(limit));
    }
    const fix = table === 'watches' ? RAISE_WATCHES : undefined;
    return withUnexplained(drafts, { key: table, whole: used, inSight, describe, fix });
  };
}
