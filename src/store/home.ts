import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { badInput, codeOf, isDiskFull, refusal } from '../core/errors.ts';
import { LAYOUT } from './layout.ts';

/** The folder that holds everything of ours, and the full path of each entry of `LAYOUT`. */
export type Home = { root: string } & { [Name in keyof typeof LAYOUT]: string };

export function homeAt(root: string): Home {
  const paths = Object.entries(LAYOUT).map(([name, { path }]) => [name, `${root}/${path}`]);
  return Object.fromEntries([['root', root], ...paths]);
}

/** The user's own folder, `~`. */
export const userFolder = (env: NodeJS.ProcessEnv = process.env): string => env.HOME || homedir();

/** Expands a leading `~` or `~/` in a path that the user typed. */
export const expandTilde = (path: string, userHome = userFolder()): string =>
  path.replace(/^~(?=\/|$)/, () => userHome);

/** For a configured command, which no shell reads. A lone `~` among its words is left as text. */
export const expandTildes = (command: string[], userHome?: string): string[] =>
  command.map((word) => (word === '~' ? word : expandTilde(word, userHome)));

export const DEFAULT_HOME_NAME = '.mac-pressure';

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  return homeAt(resolve(env.MAC_PRESSURE_HOME || join(userFolder(env), DEFAULT_HOME_NAME)));
}

/** Creates the folder, and any parent that is missing, for the user alone. */
export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** A home that cannot be written is for the user to mend. `ifDenied` adds the caller's advice. Any other error is returned as it is. */
export function explainUnwritable(error: unknown, { root }: Home, ifDenied: (why: string) => Error): unknown {
  if (isDiskFull(error)) return refusal(`${root} cannot be written: the disk is full. Free some space first.`);
  const code = codeOf(error);
  if (code === 'ENOTDIR' || code === 'EEXIST')
    return badInput(`${root} is not a folder. Set MAC_PRESSURE_HOME to one.`);
  return code && !code.startsWith('ERR_') ? ifDenied(`${root} cannot be written (${code}).`) : error;
}
