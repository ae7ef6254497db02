// The programs that change how a job is paused or ended, as the catalogue knows them.
import type { ProcessFacts } from '../../process/facts.ts';
import { fileName } from '../../process/launch.ts';
import { findProgram } from '../../programs/catalogue.ts';

export const isShell = ({ executable }: ProcessFacts): boolean =>
  findProgram(fileName(executable))?.runtime === 'shell';

export const isTimeout = ({ name }: ProcessFacts): boolean => findProgram(name)?.tool === 'timeout';

/**
 * On TERM these run their traps, or remove a half-written target or a lock, and then die of it. After KILL, make takes the
 * stump for built, and a script never puts back what it has set aside.
 */
export const tidiesOnTerm = (row: ProcessFacts): boolean =>
  isShell(row) || ['make', 'gmake', 'gnumake', 'git'].includes(row.name);
