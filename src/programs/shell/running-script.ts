// What a living shell runs.

import { basename, isAbsolute } from 'node:path';
import { tryLook } from '../../core/errors.ts';
import { KiB } from '../../core/units.ts';
import { START_SLACK_MS } from '../../process/facts.ts';
import { readProcess } from '../../process/identity.ts';
import { fileName } from '../../process/launch.ts';
import { withoutDeletedMark } from '../../process/linux/kernel-files.ts';
import { processTable } from '../../process/table.ts';
import { tryReadLink, tryReadStart, tryStat } from '../../store/files.ts';
import { shellSourceOf } from '../classify.ts';
import { readTraps, type Traps } from './traps.ts';

/** A longer script counts as one that hides steps and traps. */
const SCRIPT_BYTES = 64 * KiB;

/** Where bash and dash keep the script that they run open. Linux so reaches it also after a `cd`. */
export const openScriptsOf = (pid: number): string[] =>
  [255, 10].map((fd) => `/proc/${pid}/fd/${fd}`).filter((path) => tryStat(path)?.isFile());

/** A shell goes on with what it has read, so an edited script may have any step. A sourced file stands for those. */
const UNSEEN_STEPS = '\n. "$0"';

/** The start of the script at `path` in a shell's arguments. */
export function readScript(pid: number, path: string): string | undefined {
  const name = `/${basename(path)}`;
  const open = openScriptsOf(pid).find((one) => withoutDeletedMark(tryReadLink(one) ?? '').endsWith(name));
  // On a Mac, asking for the folder starts `lsof`.
  const folder = (): string => tryLook(() => processTable.readFolder?.(pid)) ?? `/proc/${pid}/cwd`;
  // The folder may be a link, so `..` is left for the system to follow.
  const file = open ?? (isAbsolute(path) ? path : `${folder()}/${path}`);
  const text = tryReadStart(file, SCRIPT_BYTES);
  const startedAt = tryLook(() => readProcess(pid))?.startedAt ?? Number.POSITIVE_INFINITY;
  const isEdited = (tryStat(file)?.mtimeMs ?? 0) > startedAt + START_SLACK_MS;
  return text !== undefined && isEdited ? text + UNSEEN_STEPS : text;
}

export interface RunningScript {
  argv: string[];
  /** What it runs, or '' where that cannot be read. */
  text: string;
  traps: Traps;
  /** Only bash runs its trap for the exit when it dies of a signal. */
  tidiesOnSignal: boolean;
  /** In another script's background it cannot trap Ctrl-C. */
  hearsInterrupt?: boolean;
}

/** `file` is the text of the script that `argv` names, if it names one. */
export function scriptOf(argv: string[], file: string | undefined, mayHandleTerm: boolean): RunningScript {
  const text = file ?? shellSourceOf(argv)?.line ?? '';
  return { argv, text, traps: readTraps(text, mayHandleTerm), tidiesOnSignal: fileName(argv[0] ?? '') === 'bash' };
}

export const argvOf = (pid: number, table = processTable): string[] =>
  tryLook(() => table.readArguments(pid).argv) ?? [];

/** A subshell has its script's arguments. */
export const isSubshellOf = (script: string[], argv: string[]): boolean => argv.join() === script.join();

/** It gives somebody a prompt, and outlives any of its commands. `input` is the path of its standard input. */
export function givesPrompt(argv: string[], terminal: string | undefined, input = terminal): boolean {
  const source = shellSourceOf(argv);
  return !!terminal && input === terminal && !!source && !source.path && !source.line;
}

export function readRunningScript(pid: number, table = processTable): RunningScript {
  const argv = argvOf(pid, table);
  const path = shellSourceOf(argv)?.path;
  const script = scriptOf(argv, path ? readScript(pid, path) : undefined, table.mayHandleSignal(pid, 'SIGTERM'));
  return { ...script, hearsInterrupt: !table.ignoresSignal(pid, 'SIGINT') };
}
