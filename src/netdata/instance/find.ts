import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import which from 'which';

/** Homebrew's three prefixes, the Linux packages and Netdata's static build. Few of them are on a user's PATH. */
const USUAL_FOLDERS = [
  '/opt/homebrew/sbin',
  '/usr/local/sbin',
  '/home/linuxbrew/.linuxbrew/sbin',
  '/usr/sbin',
  '/opt/netdata/bin',
];

export const GET_NETDATA =
  process.platform === 'darwin' ? 'brew install netdata' : "install your system's netdata package";

export interface InstalledNetdata {
  binary: string;
  /** The dashboard's files, which some systems package apart. */
  web?: string;
}

/** `MAC_PRESSURE_NETDATA` names the program, and then no other is looked for. */
export function findNetdata(env = process.env, usualFolders = USUAL_FOLDERS): InstalledNetdata | undefined {
  const folders = [...(env.PATH ?? '').split(delimiter).filter(isAbsolute), ...usualFolders];
  const binary = which.sync(env.MAC_PRESSURE_NETDATA || 'netdata', { path: folders.join(delimiter), nothrow: true });
  if (!binary) return undefined;
  const prefix = dirname(dirname(realpathSync(binary)));
  const web = ['share', 'usr/share']
    .map((share) => join(prefix, share, 'netdata/web'))
    .find((folder) => existsSync(join(folder, 'index.html')));
  return { binary, web };
}
