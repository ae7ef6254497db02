import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as z from 'zod/mini';
import { readJson } from './files.ts';

/** A path inside this installation, whether the code runs from `dist/` or from `src/store/`. */
export function installedPath(...parts: string[]): string {
  const above = dirname(dirname(fileURLToPath(import.meta.url)));
  return join(existsSync(join(above, 'package.json')) ? above : dirname(above), ...parts);
}

export function installedVersion(): string {
  return readJson(installedPath('package.json'), z.object({ version: z.string() }))?.version ?? 'unknown';
}
