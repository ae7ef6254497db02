import { fileName, type Launch } from '../process/launch.ts';

/** What a process runs, as opposed to what it was told to work on. */
export interface Program {
  /** The name to look up. Empty for inline code, and for a file whose name is only its author's choice. */
  name: string;
  /** The executable, or the script that a runtime runs. */
  path: string;
  /** What follows the program on its command line. */
  args: string[];
  runtime?: Runtime;
}

export type Runtime = 'javascript' | 'python' | 'java' | 'shell' | 'script';

const RUNTIMES: [RegExp, Runtime][] = [
  [/^(node|nodejs|bun|deno|tsx|ts-node)$/, 'javascript'],
  [/^([Pp]ython|pypy)[\d.]*[tw]?$/, 'python'],
  [/^java$/, 'java'],
  [/^(sh|bash|zsh|dash|ash|ksh|mksh|fish|csh|tcsh|nu|pwsh)$/, 'shell'],
  [/^(ruby|perl|php)[\d.]*$/, 'script'],
];

/** Options after which no script follows, and options that take the next word as their value. */
const OPTIONS: Record<Runtime, { inline: RegExp; valued: RegExp }> = {
  javascript: {
    inline: /^(-[ep]|-pe|--(eval|print)(=.*)?|-)$/s,
    valued: /^(-[rC]|--(require|import|(experimental-)?loader|conditions|env-file|title|cwd|preload|input-type))$/,
  },
  python: { inline: /^-([a-zA-Z]*c|)$/, valued: /^-[WX]$/ },
  java: { inline: /^-version$/, valued: /^(-cp|-classpath|-p|--(class-path|module-path|add-\w+))$/ },
  shell: { inline: /^(-[a-zA-Z]*[cs][a-zA-Z]*|--command)$/, valued: /^(-[oO]|--(rcfile|init-file))$/ },
  script: { inline: /^-[a-zA-Z]*[eEr]$/, valued: /^-[Id]$/ },
};

/** Without the dash of a login shell, the colon of a title such as `tmux: server`, and wrappers' decorations. */
export function bareName(path: string): string {
  return fileName(path).replace(/^[-.]|:$|\.exe$|-wrapped$/g, '');
}

export const runtimeOf = (name: string): Runtime | undefined => RUNTIMES.find(([pattern]) => pattern.test(name))?.[1];

/** The npm package that a script belongs to, or the name of a command. `build.py` and `code.js` name nothing. */
function scriptName(path: string): string {
  const [, packageName, inside] = /.*node_modules\/((?:@[^/]+\/)?[^/]+)\/(.*)$/s.exec(path) ?? [];
  if (packageName === 'npm') return inside?.includes('npx') ? 'npx' : 'npm';
  if (packageName && packageName !== '.bin') return packageName;
  const name = fileName(path);
  return /^(yarn|pnpm)(?:-[\d.]+)?\.c?js$/.exec(name)?.[1] ?? (name.includes('.') ? '' : name);
}

function scriptOf(runtime: Runtime, args: string[]): Program {
  const { inline, valued } = OPTIONS[runtime];
  for (let i = 0; i < args.length; i++) {
    const word = args[i] as string;
    const rest = args.slice(i + 1);
    if (inline.test(word)) break;
    if (runtime === 'javascript' && word === '--test') return { name: 'node:test', path: '', args, runtime };
    if (runtime === 'python' && word === '-m') {
      const [module = '', ...moduleArgs] = rest;
      return { name: module.split('.')[0] as string, path: module, args: moduleArgs, runtime };
    }
    if (valued.test(word)) i++;
    else if (word[0] !== '-') return { name: scriptName(word), path: word, args: rest, runtime };
  }
  return { name: '', path: '', args: [], runtime };
}

/** As long as a path can be on macOS. It bounds the work of every pattern here. */
const WORD_LIMIT = 1024;

/** Bun and Deno are package tools as well as runtimes. */
const OWN_SUBCOMMAND = /^(x|run|test|build|install|i|add|task|compile|dev|start|serve|lint|check)$/;

export function programOf({ executable, argv }: Pick<Launch, 'executable' | 'argv'>): Program {
  const [path = executable, ...args] = argv.map((word) => word.slice(0, WORD_LIMIT));
  const name = bareName(path);
  const runtime = runtimeOf(name);
  if (!runtime) return { name, path, args };
  if (name === 'bun' || name === 'deno') {
    const [subcommand = '', ...rest] = args;
    const runsFile = subcommand === 'run' && /[./]/.test(rest.find((word) => word[0] !== '-') ?? '');
    if (runsFile) return scriptOf(runtime, rest);
    if (OWN_SUBCOMMAND.test(subcommand)) return { name, path, args };
  }
  // Vitest retitles its processes as `node (vitest 1)`.
  if (/^\(vitest\)?$/.test(args[0] ?? '')) return { name: 'vitest', path: '', args: [], runtime };
  return scriptOf(runtime, args);
}
