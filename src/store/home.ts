import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { LAYOUT } from './layout.ts';

/** The folder that holds everything of ours, and the full path of each entry of `LAYOUT`. */
export type Home = { root: string } & { [Name in keyof typeof LAYOUT]: string };

export function homeAt(root: string): Home {
  const paths = Object.entries(LAYOUT).map(([name, { path }]) => [name, `${root}/${path}`]);
  return { root, ...Object.fromEntries(paths) };
}

/** The user's own folder, `~`. */
export const userFolder = (env: NodeJS.ProcessEnv = process.env): string => env.HOME || homedir();

/** Expands a leading `~` or `~/` in a path that the user typed. */
export const expandTilde = (path: string, userHome = userFolder()): string =>
  path.replace(/^~(?=\/|$)/, () => userHome);

/** For a configured command, which no shell reads. A lone `~` among its words is left as text. */
export const expandTildes = (command: string[], userHome?: string): string[] =>
  command.map((word) => (word === '~' ? word : expandTilde(word, userHome)));

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  return homeAt(resolve(env.MAC_PRESSURE_HOME || join(userFolder(env), '.mac-pressure')));
}

/** Creates the folder, and any parent that is missing, for the user alone. */
export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}
