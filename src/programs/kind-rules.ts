// For the catalogue's `bySubcommand` and `byOptions`: how a tool's arguments change what its process is.
import type { ProcessKind } from '../core/kinds.ts';
import { leadingWords } from './options.ts';
import { kindOfVerb } from './verbs.ts';

export interface KindAndTool {
  kind: ProcessKind;
  /** Always a word of this folder's own, never text from a process. */
  tool?: string;
}

/** Each gives `undefined` where the arguments say nothing. */
export type SubcommandRule = (args: string[], valued: string) => KindAndTool | undefined;
export type OptionsRule = (args: string[]) => ProcessKind | undefined;

export const anyVerb: SubcommandRule = (args, valued) => {
  const [verb = ''] = leadingWords(args, 1, valued);
  const kind = kindOfVerb(verb);
  // Straight after an option, `test` may be that option's value.
  if (kind === 'test' && args.some((word, n) => word === verb && /^-[^=]*$/.test(args[n - 1] ?? ''))) return undefined;
  return kind && { kind };
};

/** For a tool whose other first words may be a project's own scripts or folders. */
export const buildVerb: SubcommandRule = (args, valued) =>
  anyVerb(args, valued)?.kind === 'build' ? { kind: 'build' } : undefined;

/** After `run`, the script's name is the verb. */
export const verbOrScript: SubcommandRule = (args, valued) => {
  const [first = '', second = ''] = leadingWords(args, 2, valued);
  const kind = kindOfVerb(/^(run|run-script|task)$/.test(first) ? second : first, true);
  return kind && { kind };
};

/** For a runner of scripts whose `test` is no script, but its own test runner, called `tool`. */
export function orOwnTests(rule: SubcommandRule, tool: string): SubcommandRule {
  return (args, valued) => (args[0] === 'test' ? { kind: 'test', tool } : rule(args, valued));
}

/** With one of these subcommands the tool is the package runner `tool`, as `npm exec` is `npx`. */
export function orRunner(rule: SubcommandRule, subcommands: string[], tool: string): SubcommandRule {
  return (args, valued) =>
    subcommands.includes(leadingWords(args, 1, valued)[0] ?? '') ? { kind: 'other', tool } : rule(args, valued);
}

// A build or test tool that was told to watch, or to show something, never finishes. So waiting for it is no fix.
export const watchOption: OptionsRule = (args) =>
  args.some((word) => /^--(ui|watch(All)?)(=true)?$/.test(word)) ? 'server' : undefined;
export const watchesWithW: OptionsRule = (args) => (args.includes('-w') ? 'server' : undefined);
export const servingVerb: OptionsRule = ([verb = '']) =>
  /^(watch|dev|server?|open|codegen|show-report|show-trace|run-server)$/.test(verb) ? 'server' : undefined;
/** A browser's driver also downloads browsers, installs the system's packages for them, and saves pages as files. */
export const servingOrInstallingVerb: OptionsRule = (args) =>
  /^(install|install-deps|browsers|pdf|screenshot)$/.test(args[0] ?? '') ? 'build' : servingVerb(args);
export const servingVerbOrW: OptionsRule = (args) => servingVerb(args) ?? watchesWithW(args);

/**
 * A search that deletes, rewrites or runs a command on what it finds is a job, and must not be left half done. It is
 * none if that command is one of `readers`.
 */
export function actsWith(option: RegExp, readers: Set<string>): OptionsRule {
  return (args) => (args.some((word, n) => option.test(word) && !readers.has(args[n + 1] ?? '')) ? 'other' : undefined);
}

/**
 * For a program that is not in the catalogue: the few forms by which any program says what it is. Each must be all
 * that comes before its options, or its first option, so that a word in a prompt cannot pass for one.
 */
export function byConvention(args: string[]): ProcessKind | undefined {
  const words = args.slice(0, 3).join(' ').split(' -', 1)[0] ?? '';
  if (/^mcp(-server| serve| server| start| run| stdio)?$/.test(words)) return 'mcp';
  if (/^(serve|daemon( start| run)?)$/.test(words) || args[0] === '--daemon') return 'server';
  const loadsModel = /^(-m|--model)$/.test(args[0] ?? '') && args[1]?.endsWith('.gguf');
  return loadsModel ? 'model' : undefined;
}

const TASK_OPTION = /(?:^| )(?:-[emst] ?|--(?:sessions?|tags)[ =])(\S+)/g;
const TEST_TASK = /^(py(py)?(\d|$|-)|\d|unit)|test/;

/** tox and nox run any task, such as a release, as make does. */
export const otherTask: OptionsRule = (args) => {
  const tasks = [...args.join(' ').matchAll(TASK_OPTION)].flatMap(([, names = '']) => names.split(','));
  return tasks.some((task) => !TEST_TASK.test(task)) ? 'build' : undefined;
};
