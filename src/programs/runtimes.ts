// How the command line of an interpreter names the script that it runs.
import { splitOptions } from './options.ts';

export type Runtime = 'javascript' | 'python' | 'java' | 'shell' | 'script';

/** After a `noScript` option come inline code, standard input, or a file that is only checked. */
const OPTIONS: Record<Runtime, { noScript: RegExp; valued: string }> = {
  javascript: {
    noScript: /^(-[epc]|-pe|--(eval|print)(=.*)?|--check|-)$/s,
    valued: `-r -C --require --import --loader --experimental-loader --conditions --env-file --title --cwd --preload
      --input-type`,
  },
  python: { noScript: /^-([a-zA-Z]*c|)$/, valued: '-W -X' },
  java: {
    noScript: /^-version$/,
    valued: '-cp -classpath -p --class-path --module-path --add-modules --add-opens --add-exports --add-reads',
  },
  shell: { noScript: /^(-[a-zA-Z]*[cs][a-zA-Z]*|--command)$/, valued: '-o +o -O --rcfile --init-file' },
  script: { noScript: /^-([a-zA-Z]*[eEr]|[lc])$/, valued: '-I -d' },
};

interface RuntimeArgs {
  /** The runtime's own options, and all that follows them. */
  options: string[];
  operands: string[];
  /** The script or module, and its arguments. Empty when none is run. */
  script: string[];
}

export function readRuntimeArgs(runtime: Runtime, args: string[]): RuntimeArgs {
  const { noScript, valued } = OPTIONS[runtime];
  // In a shell's `-euo pipefail`, the last letter takes a value.
  const bundles = runtime === 'shell' ? args.filter((word) => /^-[a-zA-Z]+o$/.test(word)) : [];
  // Java reads further options from a file that is named after an @.
  const words = runtime === 'java' ? args.map((word) => word.replace(/^@/, '-@')) : args;
  const { options, operands } = splitOptions(words, [valued, ...bundles].join(' '));
  return { options, operands, script: options.some((word) => noScript.test(word)) ? [] : operands };
}

/** Whether a shell has this option, alone or among other letters. */
export const hasShellOption = (options: string[], letter: string): boolean =>
  options.some(
    (word) => (/^-[a-zA-Z]+$/.test(word) && word.includes(letter)) || (letter === 'c' && word === '--command'),
  );

/** The `-c` line of a running shell, or ''. A Mac gives it in pieces, and a newline as `\012`. */
export function shellLineOf([, ...args]: string[]): string {
  const { options, operands } = readRuntimeArgs('shell', args);
  return hasShellOption(options, 'c') ? operands.join(' ').replaceAll('\\012', '\n') : '';
}
