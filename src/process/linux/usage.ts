// A closer look at a few processes: what they hold together, with shared pages counted once, and which are stopped.
import { sumOf } from '../../core/lists.ts';
import { KiB } from '../../core/units.ts';
import type { ProcessFacts } from '../facts.ts';
import { sumWithoutForks } from '../tree.ts';
import { ENDING_SIGNALS, type TreeUsage } from '../types.ts';
import { field, readKernelFile, sumOfFields } from './kernel-files.ts';
import { hasSignal } from './status.ts';

/** Mapped files are cache, and are left out where the kernel tells them apart. */
function proportionalBytes(rollup: string | undefined): number | undefined {
  const held = field(rollup, 'Pss_Anon:') ?? field(rollup, 'Pss:');
  return held === undefined ? undefined : (held + sumOfFields(rollup, ['Pss_Shmem:', 'SwapPss:'])) * KiB;
}

export function readUsage(proc: string, tree: ProcessFacts[]): TreeUsage {
  const looks = tree.map((row) => ({
    row,
    // The kernel walks every page for this, so a process that is alone is spared it.
    share: tree.length > 1 ? proportionalBytes(readKernelFile(`${proc}/${row.pid}/smaps_rollup`)) : row.memoryBytes,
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
