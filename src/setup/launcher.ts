// Settings and services name only `<home>/bin`, whose scripts reach Node and the installation through `<home>/links`.
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../core/safe-text.ts';
import { replaceAtomically, tryReadLink, tryReadText, writeWithMode } from '../store/files.ts';
import { type Home, makePrivateFolder } from '../store/home.ts';
import { installedPath } from '../store/installation.ts';
import { isOnPath, lastingPath } from './other-programs.ts';
import type { Change } from './plan.ts';
import { notOurs, removeIfEmpty } from './user-files.ts';

export const launcherPath = (home: Home, script = 'mac-pressure'): string => join(home.bin, script);
export const linkPath = (home: Home, link: 'node' | 'installation'): string => join(home.links, link);

/** Homebrew removes a version's folder on upgrade, and keeps a link to the current one. */
export function lastingNodePath(execPath: string, exists: (path: string) => boolean = existsSync): string {
  const unversioned = execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\/bin\/node$/, '/opt/$1/bin/node');
  return exists(unversioned) ? unversioned : execPath;
}

const scripts = (home: Home): [string, string][] =>
  readdirSync(installedPath('launcher')).map((name) => [
    launcherPath(home, name),
    readFileSync(installedPath('launcher', name), 'utf8'),
  ]);

const links = (home: Home): [string, string][] => [
  [linkPath(home, 'node'), lastingNodePath(process.execPath)],
  [linkPath(home, 'installation'), installedPath()],
];

/** How the scripts of every release begin. */
const OUR_SCRIPT = /^#!\/bin\/sh\n# (Copied into the home by `mac-pressure|Usage: mac-pressure-)/;

/** The paths of the launcher that hold something. The home may be a folder like `~/.local`, with a `bin` of its own. */
function takenPaths(home: Home): { path: string; isOurs: boolean }[] {
  const isLink = (path: string): boolean => tryReadLink(path) !== undefined;
  return [
    ...scripts(home).map(([path]) => ({ path, isOurs: !isLink(path) && OUR_SCRIPT.test(tryReadText(path) ?? '') })),
    ...links(home).map(([path]) => ({ path, isOurs: isLink(path) })),
  ].filter(({ path, isOurs }) => isOurs || (existsSync(path) && lstatSync(path).size > 0));
}

export const launcherFiles = (home: Home): string[] =>
  takenPaths(home).flatMap(({ path, isOurs }) => (isOurs ? path : []));

export const hasCurrentScripts = (home: Home): boolean =>
  scripts(home).every(([path, text]) => tryReadText(path) === text);

function writeLauncher(home: Home): void {
  makePrivateFolder(home.logs);
  for (const [path, target] of links(home)) replaceAtomically(path, (draft) => symlinkSync(target, draft));
  for (const [path, text] of scripts(home)) writeWithMode(path, text, 0o700);
}

export function planLauncher(home: Home): Change[] {
  const isCurrent = hasCurrentScripts(home) && links(home).every(([path, target]) => tryReadLink(path) === target);
  if (isCurrent) return [];
  const taken = takenPaths(home).find(({ isOurs }) => !isOurs);
  if (taken) throw notOurs(taken.path);
  const details = links(home).map(([path, target]) => `${path} -> ${target}`);
  return [{ summary: `write the launcher in ${home.bin}`, details, apply: () => writeLauncher(home) }];
}

export function planLauncherRemoval(home: Home): Change[] {
  if (tryReadLink(linkPath(home, 'installation')) === undefined) return [];
  const apply = (): void => {
    for (const path of launcherFiles(home)) rmSync(path, { force: true });
    for (const folder of [home.bin, home.links, home.logs, home.root]) removeIfEmpty(folder);
  };
  return [{ summary: `remove the launcher from ${home.bin}`, apply }];
}

/** `undefined` when agents can already call `mac-pressure` by name. */
export function pathAdvice(home: Home): string | undefined {
  if (isOnPath('mac-pressure', lastingPath())) return undefined;
  const line = `export PATH=${shellWord(home.bin)}:"$PATH"`;
  return `Agents cannot run the fixes until mac-pressure is on PATH. Add to your shell's profile: ${line}`;
}
