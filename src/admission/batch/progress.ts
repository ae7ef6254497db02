// How far each job of a batch file got, so that an interrupted batch resumes. Jobs are known by fingerprint.

import { existsSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { groupBy } from '../../core/lists.ts';
import { once } from '../../core/once.ts';
import { DAY_MS } from '../../core/units.ts';
import { writeAtomically } from '../../store/files.ts';
import { type Home, makePrivateFolder } from '../../store/home.ts';
import { BATCH_NAMES, wholeName } from '../../store/layout.ts';
import { appendJsonLine, readJsonLines } from '../../store/log-file.ts';
import { callerEnvironment } from '../caller-environment.ts';
import { fingerprint } from '../fingerprint.ts';
import type { BatchJob } from './batch-file.ts';
import { variablesNamedBy } from './job-scripts.ts';

const KEEP_FOR_MS = 30 * DAY_MS;

/** A job stays `started` unless it comes to an exit of its own. The later here, the less a job may be run again. */
const STAGES = ['failed', 'started', 'done'] as const;
export type Stage = (typeof STAGES)[number];

const lineSchema = z.object({
  job: z.string(),
  /** The job's key without its variant, if no other job had its prompt. By this it stays the same with another model. */
  task: z.optional(z.string()),
  /** Release 0.1 wrote a line only for a job that was done. */
  stage: z._default(z.enum(STAGES), 'done'),
  at: z.optional(z.number()),
  /** Fingerprints of the job's folder, and of the name and value of each variable that it names. */
  cwd: z.optional(z.string()),
  variables: z.optional(z.record(z.string(), z.nullable(z.string()))),
});
type Line = z.output<typeof lineSchema>;

export interface Progress {
  /** As this run or an earlier one left it. */
  stageOf(index: number): Stage | undefined;
  /** When it reached that stage, if that was recorded. */
  markedAt(index: number): number | undefined;
  /** Whether a variable that it names had another value then. */
  hadOtherVariables(index: number): boolean;
  /** Throws when it cannot be written. */
  mark(index: number, stage: Stage): void;
  /** After this, the same jobs run from the start. What the file did in other folders is kept. */
  forget(): void;
  logPath(index: number): string;
}

/** An unfinished batch keeps its progress at any age, or the same command would repeat its jobs without a word. */
function prune(parent: string, now: number): void {
  // The home may be a folder that holds the person's files too.
  for (const name of readdirSync(parent).filter((entry) => wholeName(BATCH_NAMES.folder).test(entry))) {
    const folder = join(parent, name);
    const isOld = (path: string): boolean => now - statSync(path).mtimeMs > KEEP_FOR_MS;
    if (isOld(folder) && !existsSync(join(folder, BATCH_NAMES.progress)))
      rmSync(folder, { recursive: true, force: true });
    else if (statSync(folder).isDirectory()) {
      const logs = readdirSync(folder).filter((file) => wholeName(BATCH_NAMES.log).test(file));
      for (const log of logs) if (isOld(join(folder, log))) rmSync(join(folder, log));
    }
  }
}

/** Tells equal fingerprints apart by their order. */
function numbered(fingerprints: string[]): string[] {
  const copies = new Map<string, number>();
  return fingerprints.map((key) => {
    copies.set(key, (copies.get(key) ?? 0) + 1);
    return `${key}-${copies.get(key)}`;
  });
}

interface JobKey {
  job: string;
  /** Without the variant. */
  task: string;
  /** No other variant of its prompt is in the file. */
  isAlone: boolean;
}

/** A job is the same after the file is reordered or added to, and another once its own command changes. */
function jobKeys(home: Home, jobs: BatchJob[]): JobKey[] {
  const prints = jobs.map(({ cwd, argv, prompt, variant }) => {
    const task = fingerprint(home, [cwd, prompt ?? argv]);
    return { task, job: variant ? fingerprint(home, [task, variant]) : task };
  });
  const shared = new Set<string>();
  for (const [task, like] of groupBy(prints, ({ task }) => task))
    if (new Set(like.map(({ job }) => job)).size > 1) shared.add(task);
  const tasks = numbered(prints.map(({ task }) => task));
  return numbered(prints.map(({ job }) => job)).map((job, index) => ({
    job,
    task: tasks[index] as string,
    isAlone: !shared.has(prints[index]?.task as string),
  }));
}

/** Call it with the batch lock held. */
export function openProgress(home: Home, file: string, jobs: BatchJob[], isFresh: boolean): Progress {
  const parent = home.batches;
  makePrivateFolder(parent);
  prune(parent, Date.now());
  const folder = join(parent, fingerprint(home, [realpathSync(file)]).slice(0, 12));
  const path = join(folder, BATCH_NAMES.progress);
  const keys = jobKeys(home, jobs);
  const folders = jobs.map(({ cwd }) => fingerprint(home, [cwd]));
  const env = callerEnvironment();
  const printsOf = (names: string[]): Record<string, string | null> =>
    Object.fromEntries(
      names.map((name) => [
        fingerprint(home, [name]),
        env[name] === undefined ? null : fingerprint(home, [name, env[name]]),
      ]),
    );
  const current = once(() => printsOf(Object.keys(env)));
  const history = readJsonLines(path, lineSchema);
  const lines = new Map(history.map((line) => [line.job, line]));
  const own = new Set(keys.map(({ job }) => job));
  const tasks = new Set(keys.map(({ task }) => task));
  // What these jobs did with another model, or before variants were recorded.
  const inherited = history.filter(({ job, task = job }) => !own.has(job) && tasks.has(task));
  const byTask = new Map(inherited.map((line) => [line.task ?? line.job, line]));
  function lineOf(index: number): Line | undefined {
    const { job, task } = keys[index] as JobKey;
    const [line, other] = [lines.get(job), byTask.get(task)];
    if (!line || !other) return line ?? other;
    // Another model may have got further with the job since.
    const isFurther = STAGES.indexOf(other.stage) > STAGES.indexOf(line.stage);
    return isFurther && history.indexOf(other) > history.indexOf(line) ? other : line;
  }
  function forget(): void {
    const ownFolders = new Set(folders);
    // A job that has left the file would be skipped whenever it came back.
    const past = [...lines.values()].filter(({ cwd = '', stage }) => stage === 'done' && ownFolders.has(cwd));
    for (const key of [...own, ...[...inherited, ...past].map(({ job }) => job)]) lines.delete(key);
    byTask.clear();
    // In their order, which tells what another model has done since.
    const kept = history.filter((line) => lines.get(line.job) === line);
    const others = kept.map((line) => `${JSON.stringify({ v: 1, ...line })}\n`);
    if (others.length > 0) writeAtomically(path, others.join(''));
    else rmSync(path, { force: true });
  }
  if (isFresh) forget();
  return {
    stageOf: (index) => lineOf(index)?.stage,
    markedAt: (index) => lineOf(index)?.at,
    hadOtherVariables: (index) =>
      Object.entries(lineOf(index)?.variables ?? {}).some(([name, value]) => (current()[name] ?? null) !== value),
    mark(index, stage) {
      const { job, task, isAlone } = keys[index] as JobKey;
      const { argv, cwd } = jobs[index] as BatchJob;
      const variables = stage === 'done' ? printsOf(variablesNamedBy(argv, cwd, env)) : undefined;
      const setting = { cwd: folders[index], variables };
      const line = { job, task: isAlone && task !== job ? task : undefined, stage, at: Date.now(), ...setting };
      // A machine that freezes must not forget that the job has run.
      appendJsonLine(path, { v: 1, ...line }, Number.POSITIVE_INFINITY, { flush: true });
      lines.set(line.job, line);
      history.push(line);
    },
    forget,
    logPath: (index) => join(folder, `${index + 1}.log`),
  };
}
