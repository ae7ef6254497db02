// A job's processes inherit its lease id, after those of the jobs around it.
import { processTable } from '../../process/table.ts';

export const MARKER_VARIABLE = 'MAC_PRESSURE_RUN';

export const markersIn = (env: NodeJS.ProcessEnv): string[] => env[MARKER_VARIABLE]?.split(':') ?? [];

export function withMarker(env: NodeJS.ProcessEnv, marker: string): NodeJS.ProcessEnv {
  return { ...env, [MARKER_VARIABLE]: [...markersIn(env), marker].join(':') };
}

export function hasMarker(pid: number, marker: string, table = processTable): boolean {
  return markersIn({ [MARKER_VARIABLE]: table.readVariable(pid, MARKER_VARIABLE) }).includes(marker);
}
