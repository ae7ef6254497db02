import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readBatchFile } from '../../../src/admission/batch/batch-file.ts';
import { GiB } from '../../../src/core/units.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';
import { CONFIG } from '../builders.ts';

function read(text, policy) {
  const file = join(tempFolder(), 'jobs.yaml');
  if (text !== undefined) writeFileSync(file, text);
  return readBatchFile(file, { ...CONFIG.batch, ...policy });
}

const cwd = process.cwd();

test('reads lines for the shell, argument lists and jobs with settings', async () => {
  const text = `- true\n- [sleep, 1.10]\n- { Name: "Mae\u0308\\e芳", command: make, cwd: ~/, memory: 1GB, max-memory: 2 GiB, deadline: 5m, repeatable: true }`;
  expect(await read(text)).toEqual([
    { name: 'job 1', cwd, argv: ['/bin/sh', '-c', 'true'], isLine: true },
    { name: 'job 2', cwd, argv: ['sleep', '1.10'] },
    {
      name: 'Ma\u00eb 芳',
      cwd: homedir(),
      argv: ['/bin/sh', '-c', 'make'],
      isLine: true,
      memoryBytes: GiB,
      maxMemoryBytes: 2 * GiB,
      deadlineMs: 300_000,
      isRepeatable: true,
    },
  ]);
  expect(await read('\ufeffJobs:\r\n  - true\r\n')).toEqual(await read('- true'));
});

test('from a symlinked folder, cwd is where cd would go, and is refused if it may mean two folders', async () => {
  const root = realpathSync(tempFolder());
  for (const folder of ['disk/app/sub', 'disk/both', 'disk/far', 'both', 'near'])
    mkdirSync(join(root, folder), { recursive: true });
  symlinkSync('disk/app', join(root, 'link'));
  const spy = vi.spyOn(process, 'cwd').mockReturnValue(join(root, 'disk/app'));
  vi.stubEnv('PWD', join(root, 'link'));
  onTestFinished(() => {
    spy.mockRestore();
    vi.unstubAllEnvs();
  });
  const jobs = await read(['.', 'sub', '../near', '../far'].map((to) => `- { command: a, cwd: ${to} }`).join('\n'));
  expect(jobs.map((job) => [job.cwd, job.pwd].map((path) => path?.slice(root.length)))).toEqual([
    ['/disk/app', '/link'],
    ['/disk/app/sub', '/link/sub'],
    ['/near', '/near'],
    ['/disk/far', undefined],
  ]);
  await expect(read('- { command: a, cwd: ../both }')).rejects.toThrow('give the whole path');
});

test('jobs with one prompt differ by their model and flags', async () => {
  const jobs = await read('- { prompt: p }\n- { prompt: p, model: opus }\n- { prompt: p, args: [--verbose] }');
  expect(new Set(jobs.map(({ variant }) => JSON.stringify(variant))).size).toBe(3);
});

test.for([
  [1000, 1000],
  [0, undefined],
])('an agentDeadline of %i is for prompts alone', async ([agentDeadline, expected]) => {
  const jobs = await read('- prompt: go\n- make', { agentDeadline });
  expect(jobs.map(({ deadlineMs }) => deadlineMs)).toEqual([expected, undefined]);
});

test('an agent job is restricted by default', async () => {
  const flags =
    '--print --permission-mode=dontAsk --tools=Read,Grep,Glob --allowedTools=Read --allowedTools=Grep ' +
    '--allowedTools=Glob --strict-mcp-config --max-turns=30 --disable-slash-commands';
  expect(await read('- prompt: --help me')).toEqual([
    {
      name: 'job 1',
      cwd,
      prompt: '--help me',
      variant: [''],
      argv: ['claude', ...flags.split(' ')],
    },
  ]);
});

test.for(['["Bash(git log *)", "Bash(ls)", mcp__db__query]', '"Bash(git log *), Bash(ls) mcp__db__query"'])(
  'an agent job takes its own limits: %s',
  async (tools) => {
    const [job] = await read(
      `- { prompt: go, allowedTools: ${tools}, maxTurns: 2, deadline: 1s, model: small, args: [--add-dir=--tools] }`,
    );
    expect(job.deadlineMs).toBe(1000);
    expect(job.argv.slice(3)).toEqual([
      '--tools=Bash',
      '--allowedTools=Bash(git log *)',
      '--allowedTools=Bash(ls)',
      '--allowedTools=mcp__db__query',
      '--max-turns=2',
      '--disable-slash-commands',
      '--model=small',
      '--add-dir=--tools',
    ]);
  },
);

test.for([
  ['{ prompt: go, permissionMode: bypassPermissions }', 'restricts nothing'],
  ['{ prompt: go, args: [--dangerously-skip-permissions] }', 'restricts nothing'],
  ['claude -p go --allowed-tools Read --permission-mode bypassPermissions', 'restricts nothing'],
  ['[gemini, --allowed-tools, x, --approval-mode, yolo]', 'restricts nothing'],
  ['gemini -y --allowed-tools x', 'restricts nothing'],
  ['{ prompt: go, args: [--verbose, --max-turns=999] }', "--max-turns in args would undo the job's limits"],
  ['{ prompt: go, args: [--allowedTools, Bash] }', '--allowedTools in args'],
  ['{ prompt: go, client: codex }', 'Codex has no flags'],
  ['{ prompt: go, client: gemini }', 'use client: claude'],
])('refuses %s', async ([job, why]) => {
  const error = await read(`- true\n- ${job}`).catch((thrown) => thrown);
  expect(error).toMatchObject({ exitCode: 77, message: expect.stringContaining(why) });
  expect(error.message).toContain('jobs.yaml:2');
});

test('a command may have an allow-list or a bypass, though not both', async () => {
  expect(await read('- claude --allowedTools Read\n- claude --dangerously-skip-permissions')).toHaveLength(2);
  expect(await read('- npx -y @google/gemini-cli --allowed-tools x')).toHaveLength(1);
});

test.for([
  [undefined, 'there is no such file'],
  ['', 'no jobs'],
  ['jobs: []', 'no jobs'],
  ['make all', 'no jobs'],
  ['command: make', 'no jobs'],
  ['cap: 3\njobs: [make]', 'the limits go under batch in config.yaml'],
  ['- make\n-\n', 'remove the dash'],
  ['- " "', 'not blank'],
  ['- []', 'at least 1'],
  ['- echo note: done', 'put it in quotes'],
  ['- comand: make', 'did you mean command?'],
  ['- promt: go', 'did you mean prompt?'],
  ['- { name: x }', 'needs a command or a prompt'],
  ['- { command: make, prompt: go }', 'keep one'],
  ['- { command: make, maxTurns: 2 }', 'only for a job with a prompt'],
  ['- { command: make, memory: 4 }', 'with a unit'],
  ['- { command: make, deadline: 0s }', 'above 0'],
  ['- { command: make, cwd: /no/such }', '/no/such is not a folder'],
  ['- { command: make, cwd: /etc/passwd }', 'is not a folder'],
  ['- command: make\n  Cwd:\n', 'jobs.yaml:2: [0].cwd: empty'],
  ['- { prompt: go, maxTurns: 0 }', 'at least 1'],
])('rejects %j', async ([text, why]) => {
  await expect(read(text)).rejects.toMatchObject({ exitCode: 65, message: expect.stringContaining(why) });
});

slowTest('takes 10,000 jobs and no more', async () => {
  expect(await read('- a\n'.repeat(10_000))).toHaveLength(10_000);
  await expect(read('- a\n'.repeat(10_001))).rejects.toThrow('10001 jobs; use at most 10000');
});
