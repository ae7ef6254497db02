// Finds the files in which agent clients keep task output and logs.
import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { ALL_CLIENTS, placeOf } from '../../clients/index.ts';
import type { FilePattern } from '../../clients/sessions.ts';
import type { Variables } from '../../process/launch.ts';

const FOLDER_LIMIT = 3000;
const FILE_LIMIT = 5000;

/** Where clients that were started with these variables put task output and logs. */
export function agentFilePatterns(variables: Variables, uid: number): FilePattern[] {
  return ALL_CLIENTS.flatMap(({ id, sessions }) => sessions.outputFiles(placeOf(id, variables), uid));
}

/** With real roots, as the kernel names open files, and each once. Those whose root is missing are dropped. */
export async function resolvePatterns(patterns: FilePattern[]): Promise<FilePattern[]> {
  const resolved = new Map<string, FilePattern>();
  for (const [root, ...names] of new Map(patterns.map((pattern) => [pattern[0], pattern])).values()) {
    const real = await realpath(root).catch(() => undefined);
    if (real) resolved.set(real, [real, ...names]);
  }
  return [...resolved.values()];
}

/**
 * Not with a glob library: tinyglobby has no bound on what it collects, and reads all folders at once, so that a dead
 * mount would take every thread of the pool.
 */
export async function expand([root, ...names]: FilePattern): Promise<string[]> {
  let paths = [root];
  for (const name of names) {
    const next: string[] = [];
    for (const folder of paths.slice(0, FOLDER_LIMIT)) {
      const found = name === '*' ? await readdir(folder).catch(() => []) : [name];
      for (const entry of found.slice(0, FILE_LIMIT - next.length)) next.push(join(folder, entry));
    }
    paths = next;
  }
  return paths;
}
