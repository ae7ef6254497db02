// Which processes are a job's. Pure, but for the look at a marker that is passed in.
import type { ProcessFacts } from '../../process/facts.ts';

export interface JobGroup {
  /** The job's lease id, which its processes inherit in their environment. */
  marker: string;
  /** The command's first process. Without `sharedPgid`, it leads a group that is the job's alone. */
  leader?: Pick<ProcessFacts, 'pid' | 'instanceId'>;
  /** Set when the job stays in its caller's process group, beside processes that are not the job's. */
  sharedPgid?: number;
  /** The instance ids of the members that were last seen in the shared group. */
  known: string[];
}

export function withDescendants<T extends ProcessFacts>(roots: T[], table: T[]): T[] {
  const found = new Set(roots);
  for (const parent of found) for (const row of table) if (row.ppid === parent.pid) found.add(row);
  return [...found];
}

export interface Members<T> {
  /** Those in the job's process group. */
  group: T[];
  /** The group, and its descendants that have moved to other groups but still hang below it. */
  tree: T[];
}

export function findMembers<T extends ProcessFacts>(
  { leader, sharedPgid, known }: JobGroup,
  processes: T[],
  isMarked: (facts: T) => boolean,
): Members<T> {
  const table = processes.filter((row) => !row.zombie);
  // A group's number is free again once the group is empty.
  const isReused = table.some((row) => row.pid === leader?.pid && row.instanceId !== leader.instanceId);
  const hasOwnGroup = sharedPgid === undefined && !isReused;
  const isOwn = (row: T): boolean => row.instanceId === leader?.instanceId || (hasOwnGroup && row.pgid === leader?.pid);
  const isShared = (row: T): boolean => row.pgid === sharedPgid;

  const certain = withDescendants(
    table.filter((row) => isOwn(row) || (isShared(row) && known.includes(row.instanceId))),
    table,
  );
  // An orphan that was never seen with its parent has only the marker to show.
  const orphans = table.filter((row) => isShared(row) && !certain.includes(row) && isMarked(row));
  const tree = withDescendants([...certain, ...orphans], table);
  return { group: tree.filter((row) => isOwn(row) || isShared(row)), tree };
}
