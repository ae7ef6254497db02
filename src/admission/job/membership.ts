// Which processes are a job's. Pure, but for the look at a marker that is passed in.
import { type ProcessFacts, startedBefore } from '../../process/facts.ts';
import { ProcessTree } from '../../process/tree.ts';

export interface JobGroup {
  /** The job's lease id, which its processes inherit in their environment. */
  marker: string;
  /** The command's first process. Without `sharedPgid`, it leads a group that is the job's alone. */
  leader?: Pick<ProcessFacts, 'pid' | 'instanceId'>;
  /** Set when the job stays in its caller's process group, beside processes that are not the job's. */
  sharedPgid?: number;
  /** The instance id of the process that admitted the job. */
  admitter?: string;
  /** The command has the word `nohup` in it. A shell's line is gone once the shell has become its last command. */
  saysNohup?: boolean;
  /** The root of the home that says which processes are kept. */
  homeRoot?: string;
  /** The instance ids of the members that were last seen in the shared group. */
  known: string[];
}

export interface Members {
  /** Those in the job's process group. */
  group: ProcessFacts[];
  /** The group, and its descendants that have moved to other groups but still hang below it. */
  tree: ProcessFacts[];
}

/** A shell that ends its line with `run` becomes the job, and what it had started in the background is then its child. */
function isFromBefore(row: ProcessFacts, { leader, admitter = '' }: Pick<JobGroup, 'leader' | 'admitter'>): boolean {
  return row.ppid === leader?.pid && startedBefore(row.instanceId, admitter);
}

export function findMembers(
  { leader, sharedPgid, admitter, known }: JobGroup,
  processes: ProcessFacts[],
  isMarked: (facts: ProcessFacts) => boolean,
): Members {
  const table = processes.filter((row) => !row.zombie && !isFromBefore(row, { leader, admitter }));
  const family = new ProcessTree(table);
  // A group's number is free again once the group is empty.
  const isReused = table.some((row) => row.pid === leader?.pid && row.instanceId !== leader.instanceId);
  const hasOwnGroup = sharedPgid === undefined && !isReused;
  const isOwn = (row: ProcessFacts): boolean =>
    row.instanceId === leader?.instanceId || (hasOwnGroup && row.pgid === leader?.pid);
  const isShared = (row: ProcessFacts): boolean => row.pgid === sharedPgid;

  const certain = family.withDescendants(
    table.filter((row) => isOwn(row) || (isShared(row) && known.includes(row.instanceId))),
  );
  // An orphan that was never seen with its parent has only the marker to show.
  const orphans = table.filter((row) => isShared(row) && !certain.includes(row) && isMarked(row));
  const tree = family.withDescendants([...certain, ...orphans]);
  return { group: tree.filter((row) => isOwn(row) || isShared(row)), tree };
}

export const among = (some: ProcessFacts[], now: ProcessFacts[]): ProcessFacts[] =>
  now.filter((row) => some.some(({ instanceId }) => instanceId === row.instanceId));

/** Those of `before` that are still there, with all below them. So a server that a clean-up has put back lives on. */
export const branchesLeftOf = (before: ProcessFacts[], now: ProcessFacts[]): ProcessFacts[] =>
  new ProcessTree(now).withDescendants(among(before, now));
