import { spawnSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { SECOND_MS } from '../core/units.ts';

export function mayAccess(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/** PATH without what only holds for this command: relative folders, and those that `npm run` and `npx` add. */
export const lastingPath = (): string[] =>
  [...new Set(process.env.PATH?.split(delimiter))].filter(
    (folder) => isAbsolute(folder) && !/\/(node_modules\/\.bin|node-gyp-bin)$/.test(folder),
  );

export function findProgram(name: string, folders = process.env.PATH?.split(delimiter) ?? []): string | undefined {
  return folders
    .map((folder) => join(folder, name))
    .find((path) => mayAccess(path, constants.X_OK) && statSync(path).isFile());
}

export interface Answer {
  ok: boolean;
  /** Both streams, or why the program did not run. */
  output: string;
}

export function ask(program: string, ...args: string[]): Answer {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', timeout: 30 * SECOND_MS });
  return { ok: status === 0, output: error?.message ?? `${stdout}${stderr}`.trim() };
}
