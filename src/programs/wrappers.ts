// For the catalogue's `wraps`: how to find the command in the arguments of a program that only runs another.
// `valued` lists the options that take a value, separated by spaces.

import { afterOptions, splitOptions } from './options.ts';
import { hasShellOption, readRuntimeArgs } from './runtimes.ts';
import { INPUT_MARK } from './shell/shell-parser.ts';
import { PACKAGE_RUNNER } from './valued-options.ts';

/** How many wrappers within each other are looked through. */
export const MAX_WRAPPERS = 16;

/** The words of a command, or a line for a shell. No words mean that nothing is run. */
export type InnerCommand = string[] | string;
export type Unwrap = (args: string[]) => InnerCommand;

/** The command follows the options, and `operands` words of the wrapper's own. */
export function after(valued = '', operands = 0): Unwrap {
  return (args) => afterOptions(args, valued).slice(operands);
}

/** As `after`, but with an option that matches `lookUp`, the wrapper only says where the command is. */
export function afterUnless(lookUp: RegExp, valued = ''): Unwrap {
  return (args) => {
    const { options, operands } = splitOptions(args, valued);
    return options.some((word) => lookUp.test(word)) ? [] : operands;
  };
}

/** The wrapper hands its operands to a shell. */
export function joined(valued = ''): Unwrap {
  return (args) => afterOptions(args, valued).join(' ');
}

/** The command follows the first word that matches. */
export function afterWord(mark: RegExp): (args: string[]) => string[] {
  return (args) => args.slice(args.findIndex((word) => mark.test(word)) + 1 || args.length);
}

export const asUser = after('-u -g -h -p -C -D -U --user --group');

export const concurrently: Unwrap = (args) =>
  afterOptions(args, '-n --names -c').join('\n').replace(/^npm:/gm, 'npm run ');

export const packageRunner: Unwrap = (args) => {
  const { options, operands } = splitOptions(args, PACKAGE_RUNNER);
  return options.includes('-c') || options.includes('--call') ? (operands[0] ?? '') : operands;
};

export const shell: Unwrap = (args) => {
  const { options, operands } = readRuntimeArgs('shell', args);
  if (hasShellOption(options, 'n')) return [];
  const [first = ''] = operands;
  if (hasShellOption(options, 'c')) return first;
  return first.startsWith(INPUT_MARK) ? first.slice(1) : operands;
};

export const python: Unwrap = (args) => {
  const { options, script } = readRuntimeArgs('python', args);
  return options.includes('-m') && script[0] === 'build' ? ['pip', 'wheel', ...script.slice(1)] : script;
};

export const node: Unwrap = (args) => {
  const { options, script } = readRuntimeArgs('javascript', args);
  if (options.includes('--test')) return ['npm', 'test'];
  return options.includes('--run') ? ['npm', 'run', ...script] : script;
};

export const interpreter: Unwrap = (args) => readRuntimeArgs('script', args).script;
