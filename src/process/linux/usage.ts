// A closer look at a few processes: what they hold together, with shared pages counted once, and which are stopped.
import { sumOf } from '../../core/lists.ts';
import { KiB, SECOND_MS } from '../../core/units.ts';
import { type ProcessFacts, START_SLACK_MS } from '../facts.ts';
import { sumWithoutForks } from '../tree.ts';
import { ENDING_SIGNALS, type TreeUsage } from '../types.ts';
import { field, readKernelFile, sumOfFields } from './kernel-files.ts';
import { hasSignal } from './status.ts';

/** Mapped files are cache, and are left out where the kernel tells them apart. */
function proportionalBytes(rollup: string | undefined): number | undefined {
  const held = field(rollup, 'Pss_Anon:') ?? field(rollup, 'Pss:');
  return held === undefined ? undefined : (held + sumOfFields(rollup, ['Pss_Shmem:', 'SwapPss:'])) * KiB;
}

/** A fork that has lived this long is not about to `exec`. */
const SPAWNING_MS = 2 * SECOND_MS;
/** Its parent's other threads run on between the two readings. */
const SAME_WITHIN = 0.1;

/** Until its `exec`, the child of a `vfork` shows all of its parent's own pages as its own. A real fork begins with none. */
function mirrorsParent(row: ProcessFacts, rollups: Map<number, string | undefined>): boolean {
  if (!row.isFork || Date.now() - row.startedAt > SPAWNING_MS + START_SLACK_MS) return false;
  const [own, parents] = [row.pid, row.ppid].map((pid) => field(rollups.get(pid), 'Private_Dirty:'));
  const shared = field(rollups.get(row.pid), 'Shared_Dirty:') ?? 0;
  return !!own && !!parents && own > shared && Math.abs(own - parents) <= SAME_WITHIN * parents;
}

export function readUsage(proc: string, tree: ProcessFacts[]): TreeUsage {
  // The kernel walks every page for this, so a process that is alone is spared it.
  const rollups = new Map(
    tree.length > 1 ? tree.map(({ pid }) => [pid, readKernelFile(`${proc}/${pid}/smaps_rollup`)]) : [],
  );
  const looks = tree.map((row) => ({
    row,
    share:
      tree.length === 1 ? row.memoryBytes : mirrorsParent(row, rollups) ? 0 : proportionalBytes(rollups.get(row.pid)),
    status: readKernelFile(`${proc}/${row.pid}/status`) ?? '',
  }));
  // One that has left since the table was read has no memory line, and its share has gone to the others.
  const hidden = looks.filter(({ share, status }) => share === undefined && status.includes('\nVmRSS:'));
  const stopped = looks.filter(({ status }) => /^State:\tT/m.test(status));
  return {
    bytes: sumOf(looks, ({ share = 0 }) => share) + sumWithoutForks(hidden.map(({ row }) => row)),
    kind: 'proportional',
    stoppedPids: stopped.map(({ row }) => row.pid),
    hasEndPending: stopped.some(({ status }) => ENDING_SIGNALS.some((name) => hasSignal(status, 'ShdPnd', name))),
  };
}
