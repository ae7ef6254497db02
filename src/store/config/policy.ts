// Reading config.yaml takes the YAML and schema libraries, which cost more than all the rest of a hook or of `run`'s
// start. So their sections are saved, ready to use, for as long as nothing that they came from has changed.
import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { tryReadJson, writeAtomically } from '../files.ts';
import type { Home } from '../home.ts';
import { installedPath } from '../installation.ts';
import type { Config } from './sections/schema.ts';

/** The other sections hold commands and keys, which no hook needs. */
export type Policy = Pick<Config, 'guard' | 'run' | 'continuity' | 'sessions'>;

const policyOf = ({ guard, run, continuity, sessions }: Config): Policy => ({ guard, run, continuity, sessions });

const pathOf = (home: Home): string => join(home.state, 'policy.json');

function versionOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino}:${size}:${ctimeMs}`;
  } catch {
    return 'none';
  }
}

/** Changes with the file, the host that picks its entry, and our defaults: `main.js` names every chunk by its hash. */
const stampOf = (home: Home): string =>
  [versionOf(home.config), hostname(), versionOf(installedPath('dist/main.js'))].join(' ');

export function savedPolicy(home: Home): Policy | undefined {
  const saved = tryReadJson(pathOf(home)) as { v?: unknown; stamp?: unknown; policy?: Policy } | null | undefined;
  return saved?.v === 1 && saved.stamp === stampOf(home) ? saved.policy : undefined;
}

/** Saves nothing while the file has a fault, so that it is named every time. */
export async function loadPolicy(home: Home): Promise<Policy> {
  const saved = savedPolicy(home);
  if (saved) return saved;
  // Taken first, so that an edit during the load voids what is saved.
  const stamp = stampOf(home);
  const { config, faults } = await (await import('./load.ts')).loadConfigReading(home);
  const policy = policyOf(config);
  try {
    if (faults.length === 0) writeAtomically(pathOf(home), JSON.stringify({ v: 1, stamp, policy }));
  } catch {
    // The next call is slower, and no more.
  }
  return policy;
}
