// What a run of a batch file does with each job, given how far earlier runs got.
import { refusal } from '../../core/errors.ts';
import { groupBy } from '../../core/lists.ts';
import { formatDuration } from '../../core/units.ts';
import { callerEnvironment } from '../caller-environment.ts';
import type { BatchJob } from './batch-file.ts';
import { variablesNamedBy } from './job-scripts.ts';
import type { Progress, Stage } from './progress.ts';

/** Each follows "this run" or "the same command". */
const PLANS = {
  done: 'skips, as done',
  'half-done': 'leaves out, as cut short (see what they did, and add --rerun to run them too)',
  again: 'runs again from the start',
  first: 'runs for the first time',
};

export function planFor(job: BatchJob, stage: Stage | undefined, rerun = false): keyof typeof PLANS {
  if (stage === undefined) return 'first';
  if (stage === 'done') return stage;
  return stage === 'started' && !job.isRepeatable && !rerun ? 'half-done' : 'again';
}

/** After `DB=test batch` has failed, `DB=prod batch` must not skip the backup. But a new token is no reason to repeat a job. */
export function refuseIfVariablesChanged(jobs: BatchJob[], progress: Progress): void {
  const changed = jobs.filter((_, index) => progress.stageOf(index) === 'done' && progress.hadOtherVariables(index));
  if (changed.length === 0) return;
  const names = changed.map(({ name }) => name).join(', ');
  const env = callerEnvironment();
  const named = changed.flatMap(({ argv, cwd }) => variablesNamedBy(argv, cwd, env)).filter((name) => env[name]);
  const variables = [...new Set(named)].join(', ') || 'none that is set now';
  throw refusal(
    `an unfinished run did ${names} with other values of the variables that it names (${variables}). ` +
      'Add --fresh to run every job, or --resume to skip what is done.',
  );
}

/** One line for each thing that such a run does, with the jobs that it does it to. Empty when no job has ever started. */
export function describeResume(jobs: BatchJob[], progress: Progress, now: number, rerun?: boolean): string[] {
  const planned = jobs.map((job, index) => {
    const plan = planFor(job, progress.stageOf(index), rerun);
    const doneAt = plan === 'done' ? progress.markedAt(index) : undefined;
    const age = doneAt === undefined ? '' : ` (${formatDuration(now - doneAt)} ago)`;
    return { plan, text: `${job.name}${age}` };
  });
  if (planned.every(({ plan }) => plan === 'first')) return [];
  const groups = [...groupBy(planned, ({ plan }) => plan)];
  return groups.map(([plan, members]) => `${PLANS[plan]}: ${members.map(({ text }) => text).join(', ')}`);
}
