import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { badInput, refusal, tryLook } from '../../core/errors.ts';
import { printable } from '../../core/safe-text.ts';
import { sameWord } from '../../core/spelling.ts';
import type { Config } from '../../store/config/schema.ts';
import { tryStat } from '../../store/files.ts';
import { expandTilde } from '../../store/home.ts';
import type { KeyPath, YamlDocument } from '../../store/yaml/document.ts';
import { isMapping } from '../../store/yaml/document.ts';
import { openYaml } from '../../store/yaml/read.ts';
import { shapeOf, tidy } from '../../store/yaml/tidy.ts';
import { validate } from '../../store/yaml/validate.ts';
import { commandOf } from './job-command.ts';
import { agentKeys, commandSchema, type JobEntry, jobSchema } from './job-schema.ts';

const MOST_JOBS_IN_FILE = 10_000;
const NAME_CHARS = 40;
const JOB_SHAPE = shapeOf(jobSchema);

export interface BatchJob {
  /** The user's name for it, made printable, or its number. */
  name: string;
  argv: string[];
  /** Its command was given as a line for the shell. */
  isLine?: boolean;
  cwd: string;
  /** The same folder as `cd` would spell it, where that differs. */
  pwd?: string;
  /** An agent job's. */
  prompt?: string;
  /** An agent job's model and flags, which tell it from another with the same prompt. */
  variant?: string[];
  memoryBytes?: number;
  maxMemoryBytes?: number;
  deadlineMs?: number;
  /** It may be run again after it was cut short. */
  isRepeatable?: boolean;
}

function readEntry(document: YamlDocument, value: unknown, path: KeyPath): JobEntry {
  if (value === null) throw document.errorAt(path, 'empty; give a command, or remove the dash');
  if (!isMapping(value)) return { command: validate(document, value, commandSchema, path) };
  if (Object.keys(value).length === 1 && Object.keys(value).join().includes(' ')) {
    throw document.errorAt(path, 'a command that holds ": " or starts with { reads as a key; put it in quotes');
  }
  const entry = validate(document, tidy(document, value, JOB_SHAPE, path), jobSchema, path);
  // As a script leaves it that writes the file with a variable unset. The current folder is seldom what was meant.
  if (entry.cwd === undefined && sameWord('cwd', Object.keys(value))) {
    throw document.errorAt([...path, 'cwd'], 'empty; give a folder, or remove the key');
  }
  if (entry.command && entry.prompt) throw document.errorAt(path, 'has both command and prompt; keep one');
  if (!entry.command && !entry.prompt) throw document.errorAt(path, 'needs a command or a prompt');
  const misplaced = entry.command && Object.keys(agentKeys).find((key) => key in entry);
  if (misplaced) throw document.errorAt([...path, misplaced], 'this key is only for a job with a prompt');
  return entry;
}

const realFolder = (path: string): string | undefined =>
  tryStat(path)?.isDirectory() ? tryLook(() => realpathSync(path)) : undefined;

/** Below a symlink, `..` is one folder to `cd` and another to the system. Where both are there, either may be meant. */
function findFolder(document: YamlDocument, typed: string, path: KeyPath): Pick<BatchJob, 'cwd' | 'pwd'> {
  const { PWD = '' } = process.env;
  const [here, cwd] = [tryLook(() => process.cwd()), resolve(typed)];
  const pwd = here && PWD !== here && realFolder(PWD) === here ? resolve(PWD, typed) : cwd;
  const [bySystem, byCd] = [realFolder(cwd), realFolder(pwd)];
  if (!byCd && !bySystem) throw document.errorAt(path, `${pwd} is not a folder`);
  if (!byCd || pwd === cwd) return { cwd };
  if (bySystem && bySystem !== byCd) throw document.errorAt(path, `may mean ${pwd} or ${cwd}; give the whole path`);
  return { cwd: bySystem ? cwd : byCd, pwd };
}

function readJob(document: YamlDocument, value: unknown, path: KeyPath, policy: Config['batch']): BatchJob {
  const entry = readEntry(document, value, path);
  const folder = findFolder(document, expandTilde(entry.cwd ?? ''), [...path, 'cwd']);
  const command = commandOf(entry, policy.maxTurns);
  if ('objection' in command) throw refusal(document.errorAt(path, command.objection).message);
  return {
    name: printable(entry.name?.normalize() ?? `job ${Number(path.at(-1)) + 1}`, NAME_CHARS),
    argv: command.argv,
    isLine: typeof entry.command === 'string' || undefined,
    ...folder,
    prompt: entry.prompt,
    variant: entry.prompt ? [entry.model ?? '', ...(entry.args ?? [])] : undefined,
    memoryBytes: entry.memory,
    maxMemoryBytes: entry.maxMemory,
    deadlineMs: entry.deadline ?? ((entry.prompt && policy.agentDeadline) || undefined),
    isRepeatable: entry.repeatable,
  };
}

/** A list of jobs, bare or under `jobs:`. Throws bad input or a refusal that names the line, before any job starts. */
export async function readBatchFile(file: string, policy: Config['batch']): Promise<BatchJob[]> {
  const document = await openYaml(file);
  if (!document) throw badInput(`${file}: there is no such file`);
  const { value } = document;
  const path = isMapping(value) ? Object.keys(value).filter((key) => sameWord(key, ['jobs'])) : [];
  const [key] = path;
  const stranger = isMapping(value) && key ? Object.keys(value).find((other) => other !== key) : undefined;
  if (stranger) throw document.errorAt([stranger], 'unknown key; the limits go under batch in config.yaml');
  const list = isMapping(value) && key ? value[key] : value;
  if (!Array.isArray(list) || list.length === 0) {
    throw document.errorAt(path, 'no jobs; use a list with one "- COMMAND" line for each');
  }
  if (list.length > MOST_JOBS_IN_FILE)
    throw document.errorAt(path, `${list.length} jobs; use at most ${MOST_JOBS_IN_FILE}`);
  return list.map((item, index) => readJob(document, item, [...path, index], policy));
}
