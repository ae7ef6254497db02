import { isAbsolute } from 'node:path';
import { ALL_CLIENTS } from '../../clients/index.ts';
import { firstOfEach } from '../../core/lists.ts';
import type { Variables } from '../../process/launch.ts';
import type { ScannedSession } from '../../sessions/scanned-session.ts';
import { isInside } from '../../store/files.ts';

/** A folder to which agents write. A `wide` one is all of somebody's files, so it is measured but never searched. */
export interface Place {
  path: string;
  kind: 'temporary' | 'project' | 'wide';
}

const TEMPORARY_VARIABLES = ['TMPDIR', ...ALL_CLIENTS.flatMap(({ folderVariables }) => folderVariables)].filter(
  (name) => name.endsWith('TMPDIR'),
);

/** `own` are the monitor's variables. */
export function placesOf(own: Variables, sessions: ScannedSession[]): Place[] {
  const environments = [own, ...sessions.map(({ variables }) => variables ?? {})];
  const homes = environments.map(({ HOME }) => HOME);
  const places = (kind: Place['kind'], paths: (string | undefined)[]): Place[] =>
    paths
      .filter((path): path is string => !!path && isAbsolute(path))
      .map((path) => {
        const isWide =
          path === '/' || homes.some((home) => (kind === 'project' ? isInside(home, path) : home === path));
        return { path, kind: isWide ? 'wide' : kind };
      });
  const temporary = environments.flatMap((variables) => TEMPORARY_VARIABLES.map((name) => variables[name]));
  const all = [
    ...places('temporary', ['/tmp', process.platform === 'linux' ? '/dev/shm' : undefined, ...temporary]),
    ...places('project', [...sessions.flatMap(({ cwd, hostedFolders = [] }) => [cwd, ...hostedFolders]), own.HOME]),
  ];
  return firstOfEach(all, ({ path }) => path);
}
