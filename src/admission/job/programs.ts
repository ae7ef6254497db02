// The programs that change how a job is paused or ended, as the catalogue knows them.

import { tryLook } from '../../core/errors.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { fileName } from '../../process/launch.ts';
import { processTable } from '../../process/table.ts';
import { findProgram } from '../../programs/catalogue.ts';
import { shellLineOf } from '../../programs/runtimes.ts';
import { mayTrap } from '../../programs/shell/next-steps.ts';

export const isShell = ({ executable }: ProcessFacts): boolean =>
  findProgram(fileName(executable))?.runtime === 'shell';

export const isTimeout = ({ name }: ProcessFacts): boolean => findProgram(name)?.tool === 'timeout';

/** In an emergency no script is read. A trap for TERM alone does not count, since it may exit with 0. */
function mayTrapExit(row: ProcessFacts): boolean {
  const line = shellLineOf(tryLook(() => processTable.readArguments(row.pid).argv) ?? []);
  return mayTrap(line, ({ onExit }) => onExit);
}

/**
 * On TERM these remove a half-written target or a lock, or run their trap, and then die of it. After KILL, make takes the
 * stump for built, and a script never puts back what it has set aside.
 */
export const tidiesOnTerm = (row: ProcessFacts): boolean =>
  ['make', 'gmake', 'gnumake', 'git'].includes(row.name) || (isShell(row) && mayTrapExit(row));
