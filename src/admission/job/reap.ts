// Ending a job's process group, on request or after the death of the process that watched it.

import * as z from 'zod/mini';
import { lenient } from '../../core/lenient.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { DeadManSwitch } from '../../process/dead-man-switch.ts';
import { realKernel } from '../../process/end/kernel.ts';
import { LONGEST_WRITE_MS, prepareForSaves, QUIET_HANDLER_MS } from '../../process/end/saving.ts';
import { signalAll } from '../../process/end/signal.ts';
import { awaitAll, awaitExits, terminateAll } from '../../process/end/terminate.ts';
import type { Target } from '../../process/end/verify.ts';
import { ownUid, type ProcessFacts } from '../../process/facts.ts';
import { isInBackgroundUnderNohup } from '../../process/nohup.ts';
import { processTable } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import { tryParseJson } from '../../store/files.ts';
import { homeAt } from '../../store/home.ts';
import { installedPath } from '../../store/installation.ts';
import { readSilences } from '../../store/light/silences.ts';
import { hasMarker } from './marker.ts';
import { among, branchesLeftOf, findMembers, type JobGroup } from './membership.ts';
import { isLeftToFinish, isShell, isTimeout } from './programs.ts';
import { findUninterrupted, withoutBranches } from './spared.ts';

/** Short, since in an emergency the job may still be growing. */
export const GRACE_MS = 2 * SECOND_MS;
/** Where nothing grows, there is time to write a checkpoint or roll back. */
export const TIDY_MS = MINUTE_MS;

/** Ends what Ctrl-C would end of a typed command, and its plain background children. `request` lets them tidy up first. */
export async function endGroup(group: JobGroup, request?: NodeJS.Signals): Promise<void> {
  const isMarked = ({ pid }: ProcessFacts): boolean => hasMarker(pid, group.marker);
  // Whoever started the job died before it could name the leader, which is the oldest process with the marker.
  if (!group.leader) {
    const [first] = processTable
      .list()
      .filter((row) => row.uid === ownUid() && isMarked(row))
      .sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
    group.leader = first && { pid: first.pgid, instanceId: first.instanceId };
  }
  const before = findMembers(group, processTable.list(), isMarked).tree;
  const kept = group.homeRoot ? readSilences(homeAt(group.homeRoot)).kept : [];
  const { spared, untouchable } = findUninterrupted(before, group, kept);
  const isDetached = (row: ProcessFacts): boolean => row.pid !== group.leader?.pid && isInBackgroundUnderNohup(row.pid);
  const look = (): ProcessFacts[] => {
    const { group: inGroup, tree } = findMembers(group, processTable.list(), isMarked);
    // `timeout` moves to a group of its own, and passes a signal on.
    return withoutBranches(tree, spared).filter((row) => (inGroup.includes(row) || isTimeout(row)) && !isDetached(row));
  };
  if (request) {
    const hears = ({ pid }: ProcessFacts): boolean => !processTable.ignoresSignal(pid, request);
    const finishing = look().filter((row) => request !== 'SIGHUP' && isLeftToFinish(row, before, request));
    const awaitSaves = await prepareForSaves(finishing, { quietMs: QUIET_HANDLER_MS });
    // As when it is typed, the command takes the time that it needs, also where it ignores the signal.
    const asked = look().filter(
      (row) => row.pid === group.leader?.pid || (hears(row) && among([row], finishing).length === 0),
    );
    // Bash overlooks Ctrl-C unless its step dies of that, so above a step that is spared it would wait and then go on.
    const isStep = (row: ProcessFacts): boolean => hears(row) && !asked.some(({ ppid }) => ppid === row.ppid);
    const shells = new ProcessTree([...asked.filter(isShell), ...untouchable]);
    const waiting = untouchable.filter(isStep).flatMap((step) => shells.ancestorsOf(step));
    signalAll(asked, (row) => (waiting.includes(row) ? 'SIGTERM' : request));
    await awaitExits(asked, Number.POSITIVE_INFINITY);
    const lookAtRest = (): ProcessFacts[] => branchesLeftOf(before, look());
    await awaitAll(finishing, GRACE_MS, realKernel, awaitSaves);
    const rest = lookAtRest();
    signalAll(rest, 'SIGTERM');
    await awaitExits(rest, TIDY_MS);
    return terminateAll(lookAtRest, GRACE_MS);
  }
  await terminateAll(look, GRACE_MS);
}

/** What must be put right if the process that watches a job dies. */
export interface Cleanup {
  /** Given for a job that must not outlive that process. */
  group?: JobGroup;
  /** Those that were paused, and must not stay so. */
  paused: Target[];
  /** They stay paused until these, which are being ended, have had their time to save. */
  resumeAfter?: Target[];
}

export const pausedSchema: z.ZodMiniType<Target[]> = z.array(
  z.object({ pid: z.int(), identity: z.optional(z.string()) }),
);

const cleanupSchema: z.ZodMiniType<Cleanup> = z.object({
  group: lenient(
    z.object({
      marker: z.string(),
      leader: z.optional(z.object({ pid: z.int(), instanceId: z.string() })),
      sharedPgid: z.optional(z.int()),
      saysNohup: z.optional(z.boolean()),
      homeRoot: z.optional(z.string()),
      known: z.array(z.string()),
    }),
  ),
  paused: pausedSchema,
  resumeAfter: lenient(pausedSchema),
});

/** Starts a shell that, if we die, hands `reap` the last `Cleanup` that was sent to it as JSON. */
export function startReaper(patienceSeconds?: number): DeadManSwitch {
  return new DeadManSwitch({
    name: 'mac-pressure-keeper',
    action: `printf '%s' "$last" | "$NODE" "$MAIN" run --reap`,
    env: { NODE: process.execPath, MAIN: installedPath('dist/main.js') },
    cwd: '/',
    ignoresTerm: true,
    patienceSeconds,
  });
}

/** The text is empty when the process died before it had anything to clean up. */
export const parseCleanup = (json: string): Cleanup =>
  cleanupSchema.safeParse(tryParseJson(json)).data ?? { paused: [] };

export async function reap({ group, paused, resumeAfter = [] }: Cleanup): Promise<void> {
  if (paused.length > 0 && resumeAfter.length > 0) await awaitExits(resumeAfter, LONGEST_WRITE_MS);
  signalAll(paused.toReversed(), 'SIGCONT');
  if (group) await endGroup(group);
}
