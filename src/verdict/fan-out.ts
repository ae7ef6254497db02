// Which part of a fan-out its agent ends to reduce it.

import { isClientsServer, isRepeatableKind } from '../core/kinds.ts';
import { groupBy, largest, sumOf } from '../core/lists.ts';
import { BUSY_CORES } from '../signals/busy.ts';
import { CROWD } from '../signals/groups.ts';
import { type WatchedProcess, withAncestors } from '../signals/observation.ts';
import { copyKeyOf } from './copies.ts';

/** A run that holds this share of the whole is the fan-out, and the runs beside it are bystanders. */
const DOMINANT_SHARE = 2 / 3;

/** Beside the largest run. */
const SLIGHT_SHARE = 0.1;

interface Excess {
  members: WatchedProcess[];
  /** It is one runner with all its workers, and not some of several runs. */
  isOneRun: boolean;
}

/** A process that no other of these started, followed by all that it started. */
type Run = { top: WatchedProcess; members: WatchedProcess[] };

/** Leaves out agents and their servers, what was meant to run on, and what may be another session's. */
function endableRuns(members: WatchedProcess[]): Run[] {
  const commands = members.filter(({ standing, reading }) => standing === 'command' && !reading.zombie);
  const programs = new Set(commands.filter(({ reading }) => reading.kind !== 'shell'));
  const topOf = (member: WatchedProcess): WatchedProcess | undefined =>
    withAncestors(member).findLast((above) => programs.has(above));
  const isSpared = ({ reading, isGuessed }: WatchedProcess): boolean =>
    isClientsServer(reading) || !!reading.detached || isGuessed;
  return [...groupBy(commands, topOf)].flatMap(([top, run]) =>
    top && !run.some(isSpared) ? { top, members: run } : [],
  );
}

const bytesOf = ({ members }: Pick<Run, 'members'>): number => sumOf(members, ({ bytes }) => bytes);

function countWorkers({ members }: Run): number {
  const parents = new Set(members.map(({ parent }) => parent));
  return members.filter((member) => !parents.has(member)).length;
}

/**
 * Runs are ended whole. A runner that loses a worker either starts another, which frees nothing, or fails, which wastes
 * the work of the rest. Of several runs the younger half goes, since it has done the least.
 */
export function findExcess(members: WatchedProcess[]): Excess | undefined {
  const endable = endableRuns(members);
  const main = largest(endable, bytesOf);
  if (main && bytesOf(main) >= DOMINANT_SHARE * bytesOf({ members })) {
    return countWorkers(main) >= CROWD ? { members: main.members, isOneRun: true } : undefined;
  }
  // To end one that takes next to nothing, such as a deploy that has just begun, would relieve nothing.
  const takesPart = (run: Run): boolean =>
    bytesOf(run) >= SLIGHT_SHARE * bytesOf(main as Run) || sumOf(run.members, ({ cores }) => cores) >= BUSY_CORES;
  // A script that runs once only shares its interpreter's name with the crowd.
  const copies = groupBy(endable, ({ top }) => copyKeyOf(top));
  const isOneOfMany = ({ top }: Run): boolean =>
    isRepeatableKind(top.reading.kind) || (copies.get(copyKeyOf(top))?.length ?? 0) > 1;
  const runs = endable.filter((run) => takesPart(run) && isOneOfMany(run));
  runs.sort(({ top: { reading: a } }, { top: { reading: b } }) => a.startedAt - b.startedAt || a.pid - b.pid);
  const younger = runs.slice(Math.ceil(runs.length / 2)).flatMap((run) => run.members);
  return younger.length > 0 ? { members: younger, isOneRun: false } : undefined;
}
