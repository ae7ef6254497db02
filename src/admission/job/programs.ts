// The programs that change how a job is paused or ended, as the catalogue knows them.
import type { ProcessFacts } from '../../process/facts.ts';
import { fileName } from '../../process/launch.ts';
import { findProgram } from '../../programs/catalogue.ts';

export const isShell = ({ executable }: ProcessFacts): boolean =>
  findProgram(fileName(executable))?.runtime === 'shell';

export const isTimeout = ({ name }: ProcessFacts): boolean => findProgram(name)?.tool === 'timeout';
