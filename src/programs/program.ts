// Finds the program in a command line: the executable, or the script that an interpreter runs.
import { shortHash } from '../core/hash.ts';
import { fileName, type Launch } from '../process/launch.ts';
import { findProgram } from './catalogue.ts';
import { afterOptions } from './options.ts';
import { type Runtime, readRuntimeArgs } from './runtimes.ts';

/** What a process runs, as opposed to what it was told to work on. */
export interface Program {
  /** The name to look up. Empty for inline code, and for a file whose name is only its author's choice. */
  name: string;
  /** The executable, or the script that a runtime runs. */
  path: string;
  /** What follows the program on its command line. */
  args: string[];
  runtime?: Runtime;
  /** `path` is a Python module, as after `-m`. */
  isModule?: boolean;
}

/** Without the dash of a login shell, the colon of a title such as `tmux: server`, and wrappers' decorations. */
export function bareName(path: string): string {
  return fileName(path).replace(/^[-.]|:$|\.exe$|-wrapped$/g, '');
}

/** The npm package that a script belongs to, or the name of a command. `build.py` and `code.js` name nothing. */
function scriptName(path: string): string {
  const [, packageName, inside] = /.*node_modules\/((?:@[^/]+\/)?[^/]+)\/(.*)$/s.exec(path) ?? [];
  if (packageName === 'npm') return inside?.includes('npx') ? 'npx' : 'npm';
  if (packageName && packageName !== '.bin') return packageName;
  // An installer that keeps several versions names only the folder above them.
  const installed = /([^/]+)\/versions\/\d[^/]*\/(index|cli|main)\.[cm]?js$/.exec(path)?.[1];
  const name = installed ?? fileName(path);
  return /^(yarn|pnpm)(?:-[\d.]+)?\.c?js$/.exec(name)?.[1] ?? (name.includes('.') ? '' : name);
}

function scriptOf(runtime: Runtime, args: string[]): Program {
  const { options, script } = readRuntimeArgs(runtime, args);
  if (runtime === 'javascript' && options.includes('--test')) return { name: 'node:test', path: '', args, runtime };
  const [path = '', ...rest] = script;
  const isModule = runtime === 'python' && options.includes('-m');
  if (isModule) return { name: path.split('.')[0] as string, path, args: rest, runtime, isModule };
  return { name: scriptName(path), path, args: rest, runtime };
}

/** As long as a path can be on macOS. It bounds the work of every pattern here. */
const WORD_LIMIT = 1024;

/** Bun and Deno are package tools as well as runtimes. */
const OWN_SUBCOMMAND = /^(x|run|test|build|install|i|add|task|compile|dev|start|serve|lint|check|lsp)$/;

export function programOf({ executable, argv }: Pick<Launch, 'executable' | 'argv'>): Program {
  const [path = executable, ...args] = argv.map((word) => word.slice(0, WORD_LIMIT));
  const name = bareName(path);
  const { runtime, bySubcommand, valued } = findProgram(name) ?? {};
  if (!runtime) return { name, path, args };
  if (bySubcommand) {
    const [subcommand = '', ...rest] = args;
    const runsFile = subcommand === 'run' && /[./]/.test(afterOptions(rest, valued)[0] ?? '');
    if (runsFile) return scriptOf(runtime, rest);
    if (OWN_SUBCOMMAND.test(subcommand)) return { name, path, args };
  }
  // Vitest retitles its processes as `node (vitest 1)`.
  if (/^\(vitest\)?$/.test(args[0] ?? '')) return { name: 'vitest', path: '', args: [], runtime };
  return scriptOf(runtime, args);
}

/** The same for every run of one script, and it does not give the script's name away. */
export function scriptHashOf(launch: Pick<Launch, 'executable' | 'argv'>): string | undefined {
  const { runtime, path } = programOf(launch);
  return runtime && path ? shortHash(fileName(path)) : undefined;
}
