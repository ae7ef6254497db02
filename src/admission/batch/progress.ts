// Which jobs of a batch file have succeeded, so that an interrupted batch resumes. Jobs are known by fingerprint.
import { readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Home, makePrivateFolder } from '../../host/home.ts';
import { appendJsonLine, readJsonLines } from '../../host/json-lines.ts';
import { DAY_MS } from '../../model/units.ts';
import { fingerprint } from '../fingerprint.ts';
import type { BatchJob } from './batch-file.ts';

const KEEP_FOR_MS = 30 * DAY_MS;

export interface Progress {
  wasDone(index: number): boolean;
  /** Never throws: a full disk costs only the resume. */
  markDone(index: number): void;
  /** After this, the same file runs from the start. */
  forget(): void;
  logPath(index: number): string;
}

function prune(parent: string, now: number): void {
  // The home may be a folder that holds the person's files too.
  for (const name of readdirSync(parent).filter((entry) => /^[0-9a-f]{12}$/.test(entry))) {
    const folder = join(parent, name);
    if (now - statSync(folder).mtimeMs > KEEP_FOR_MS) rmSync(folder, { recursive: true, force: true });
  }
}

/** A job is the same after the file is reordered or added to, and another once its own command changes. */
function jobKeys(home: Home, jobs: BatchJob[]): string[] {
  const copies = new Map<string, number>();
  return jobs.map(({ cwd, argv, prompt }) => {
    const key = fingerprint(home, [cwd, prompt ?? argv]);
    copies.set(key, (copies.get(key) ?? 0) + 1);
    return `${key}-${copies.get(key)}`;
  });
}

/** Call it with the batch lock held. */
export function openProgress(home: Home, file: string, jobs: BatchJob[], isFresh: boolean): Progress {
  const parent = join(home.root, 'batches');
  makePrivateFolder(parent);
  prune(parent, Date.now());
  const folder = join(parent, fingerprint(home, [realpathSync(file)]).slice(0, 12));
  const path = join(folder, 'done.jsonl');
  const forget = (): void => rmSync(path, { force: true });
  if (isFresh) forget();
  const keys = jobKeys(home, jobs);
  const done = new Set((readJsonLines(path) as { job?: unknown }[]).map(({ job }) => job));
  return {
    wasDone: (index) => done.has(keys[index]),
    markDone(index) {
      try {
        appendJsonLine(path, { v: 1, job: keys[index] }, Number.POSITIVE_INFINITY);
      } catch {
        // The job is done all the same.
      }
    },
    forget,
    logPath: (index) => join(folder, `${index + 1}.log`),
  };
}
