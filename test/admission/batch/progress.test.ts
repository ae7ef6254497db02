import { existsSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openProgress } from '../../../src/admission/batch/progress.ts';
import { refuseIfVariablesChanged } from '../../../src/admission/batch/resume.ts';
import { DAY_MS } from '../../../src/core/units.ts';
import { sandbox } from '../../support/sandbox.ts';

const job = (command, fields) => ({ cwd: '/', argv: [command], ...fields });

test('knows a job by what it runs, wherever it stands in the file', () => {
  const { home, userHome } = sandbox();
  const done = (jobs, file = userHome, isFresh = false) => {
    const progress = openProgress(home, file, jobs, isFresh);
    return jobs.map((_, index) => progress.stageOf(index) === 'done');
  };
  const first = openProgress(home, userHome, [job('s3cret'), job('b'), job('c', { prompt: 'p' })], false);
  for (const index of [0, 2]) first.mark(index, 'done');
  expect(readFileSync(join(dirname(first.logPath(0)), 'done.jsonl'), 'utf8')).toMatch(
    /^({"v":1,"job":"[0-9a-f]+-1","stage":"done","at":\d+,"cwd":"[0-9a-f]+","variables":{}}\n){2}$/,
  );
  expect(first.logPath(0)).toMatch(/\/batches\/\w{12}\/1\.log$/);

  const later = [job('b'), job('s3cret', { cwd: '/x' }), job('s3cret'), job('s3cret'), job('c', { prompt: 'q' })];
  expect(done([...later, job('c', { prompt: 'p' })])).toEqual([false, false, true, false, false, true]);
  expect(done([job('s3cret')], home.root)).toEqual([false]);
  expect(done([job('s3cret')], userHome, true)).toEqual([false]);
});

test.for([
  ['its done twin is removed', ['a', 'b'], ['b'], [undefined]],
  ['twins change places', ['a', 'b'], ['b', 'a'], [undefined, 'done']],
  ['a twin is put before it', ['a'], ['b', 'a'], [undefined, 'done']],
  ['its model is changed', ['a'], ['b'], ['done']],
  ['its record has no variants', [undefined, undefined], ['a', 'b'], ['done', undefined]],
])('a prompt keeps its own progress when %s', ([, before, after, stages]) => {
  const { home, userHome } = sandbox();
  const ask = (model) => job('claude', { prompt: 'review', variant: model && [model] });
  const open = (models) => openProgress(home, userHome, models.map(ask), false);
  open(before).mark(0, 'done');
  expect(after.map((_, index) => open(after).stageOf(index))).toEqual(stages);
  open(after).forget();
  expect(after.map((_, index) => open(after).stageOf(index))).toEqual(after.map(() => undefined));
});

test.for(['started', 'done'])('a failed prompt that another model left %s stays so with its first model', (stage) => {
  const { home, userHome } = sandbox();
  const open = (model) => openProgress(home, userHome, [job('claude', { prompt: 'migrate', variant: [model] })], false);
  open('a').mark(0, 'failed');
  open('b').mark(0, stage);
  expect(open('a').stageOf(0)).toBe(stage);
  open('a').mark(0, 'failed');
  expect(open('a').stageOf(0)).toBe('failed');
});

test('the last stage counts, and a line without one is a job that was done', () => {
  const { home, userHome } = sandbox();
  const open = () => openProgress(home, userHome, [job('a'), job('b'), job('c')], false);
  open().mark(0, 'done');
  const path = join(dirname(open().logPath(0)), 'done.jsonl');
  writeFileSync(path, readFileSync(path, 'utf8').replace(',"stage":"done"', ''));
  for (const stage of ['failed', 'started']) open().mark(1, stage);
  expect([0, 1, 2].map(open().stageOf)).toEqual(['done', 'started', undefined]);
});

test.for(['finished', 'fresh'])('a %s run in one folder keeps the progress in another', (how) => {
  const { home, userHome } = sandbox();
  const open = (cwd, isFresh = false) => openProgress(home, userHome, [job('a', { cwd })], isFresh);
  for (const cwd of ['/a', '/b']) open(cwd).mark(0, 'done');
  if (how === 'fresh') expect(open('/b', true).stageOf(0)).toBeUndefined();
  else open('/b').forget();
  expect([open('/a').stageOf(0), open('/b').stageOf(0)]).toEqual(['done', undefined]);
});

test('removes what is a month old, if it is ours', () => {
  const { home, userHome } = sandbox();
  const folders = Object.entries({ '0123456789ab': 29, ba9876543210: 31, invoices: 31 }).map(([name, days]) => {
    const folder = join(home.root, 'batches', name);
    mkdirSync(folder, { recursive: true });
    utimesSync(folder, new Date(), new Date(Date.now() - days * DAY_MS));
    return folder;
  });
  openProgress(home, userHome, [], false);
  expect(folders.map((folder) => existsSync(folder))).toEqual([true, false, true]);
});

test('an unfinished batch keeps its progress when its logs have aged out', () => {
  const { home, userHome } = sandbox();
  const open = () => openProgress(home, userHome, [job('a'), job('b')], false);
  open().mark(0, 'done');
  const log = open().logPath(0);
  writeFileSync(log, '');
  for (const path of [log, dirname(log)]) utimesSync(path, new Date(), new Date(Date.now() - 31 * DAY_MS));
  expect([open().stageOf(0), existsSync(log)]).toEqual(['done', false]);
});

test('a prompt that another model has finished stays done, also once the file has finished in another folder', () => {
  const { home, userHome } = sandbox();
  const open = (model, cwd = '/') =>
    openProgress(home, userHome, [job('claude', { cwd, prompt: 'migrate', variant: [model] })], false);
  open('a').mark(0, 'failed');
  open('b').mark(0, 'started');
  open('a').mark(0, 'done');
  expect(open('b').stageOf(0)).toBe('done');
  open('a', '/other').forget();
  expect(open('b').stageOf(0)).toBe('done');
});

test('a finished run forgets a done job that had left the file, and no half-done one', () => {
  const { home, userHome } = sandbox();
  const open = (...commands) =>
    openProgress(
      home,
      userHome,
      commands.map((one) => job(one)),
      false,
    );
  open('backup').mark(0, 'done');
  open('migrate').mark(0, 'started');
  open('other').forget();
  expect([open('backup').stageOf(0), open('migrate').stageOf(0)]).toEqual([undefined, 'started']);
});

test('a job that was done with another value of a variable that it names is not skipped unasked', () => {
  const { home, userHome } = sandbox();
  writeFileSync(join(userHome, 'backup.py'), 'copy(os.environ["DB"])');
  const jobs = [job('python3 backup.py', { name: 'backup', cwd: userHome })];
  const resume = () => refuseIfVariablesChanged(jobs, openProgress(home, userHome, jobs, false));
  vi.stubEnv('DB', 'staging');
  openProgress(home, userHome, jobs, false).mark(0, 'done');
  vi.stubEnv('UNNAMED', 'changed');
  writeFileSync(join(userHome, 'backup.py'), 'print("UNNAMED")', { flag: 'a' });
  expect(resume).not.toThrow();
  vi.stubEnv('DB', 'prod');
  expect(resume).toThrow(/did backup with other values/);
  vi.unstubAllEnvs();
});

test('nor is one that was done while such a variable was not set', () => {
  const { home, userHome } = sandbox();
  writeFileSync(join(userHome, 'backup.sh'), 'cp "$TARGET_DB.db" backup');
  const jobs = [job('sh backup.sh', { cwd: userHome })];
  const hasChanged = () => openProgress(home, userHome, jobs, false).hadOtherVariables(0);
  openProgress(home, userHome, jobs, false).mark(0, 'done');
  expect(hasChanged()).toBe(false);
  vi.stubEnv('TARGET_DB', 'prod');
  expect(hasChanged()).toBe(true);
  vi.unstubAllEnvs();
});
