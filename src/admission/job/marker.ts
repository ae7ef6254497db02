// A job's processes inherit its lease id, after those of the jobs around it.
import { spawnSync } from 'node:child_process';
import { tryReadText } from '../../store/files.ts';

export const MARKER_VARIABLE = 'MAC_PRESSURE_RUN';

export const markersIn = (env: NodeJS.ProcessEnv): string[] => env[MARKER_VARIABLE]?.split(':') ?? [];

export function withMarker(env: NodeJS.ProcessEnv, marker: string): NodeJS.ProcessEnv {
  return { ...env, [MARKER_VARIABLE]: [...markersIn(env), marker].join(':') };
}

export function environmentHasMarker(environment: string, marker: string): boolean {
  const value = new RegExp(`(?:^|[\\0 ])${MARKER_VARIABLE}=([\\w:-]+)`).exec(environment)?.[1];
  return markersIn({ [MARKER_VARIABLE]: value }).includes(marker);
}

/** The environment is read for this one variable, and dropped. */
export function hasMarker(pid: number, marker: string): boolean {
  const environment =
    process.platform === 'darwin'
      ? spawnSync('/bin/ps', ['-Eww', '-o', 'command=', '-p', String(pid)], { encoding: 'utf8', timeout: 5000 }).stdout
      : tryReadText(`/proc/${pid}/environ`);
  return environmentHasMarker(environment ?? '', marker);
}
