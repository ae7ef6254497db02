// Reading config.yaml takes the YAML and schema libraries, which cost more than all the rest of `run`'s start.
// So the `run` section is saved, ready to use, for as long as nothing that it came from has changed.
import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { tryReadJson, writeAtomically } from '../../host/files.ts';
import type { Home } from '../../host/home.ts';
import { installedPath } from '../../host/installation.ts';
import type { Config } from '../../model/config/schema.ts';

const pathOf = (home: Home): string => join(home.state, 'run-policy.json');

function versionOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino}:${size}:${ctimeMs}`;
  } catch {
    return 'none';
  }
}

/** Changes with the file, the host that picks its entry, and our own code, which holds the defaults. */
const stampOf = (home: Home): string =>
  [versionOf(home.config), hostname(), versionOf(installedPath('dist/run.cjs'))].join(' ');

export function savedPolicy(home: Home): Config['run'] | undefined {
  const saved = tryReadJson(pathOf(home)) as { v?: unknown; stamp?: unknown; run?: Config['run'] } | null | undefined;
  return saved?.v === 1 && saved.stamp === stampOf(home) ? saved.run : undefined;
}

/** Throws what `load` throws, and then saves nothing, so that a broken file is named on every run. */
export async function loadAndSavePolicy(home: Home, load: (home: Home) => Promise<Config>): Promise<Config['run']> {
  // Taken first, so that an edit during the load voids what is saved.
  const stamp = stampOf(home);
  const { run } = await load(home);
  try {
    writeAtomically(pathOf(home), JSON.stringify({ v: 1, stamp, run }));
  } catch {
    // The next run is slower, and no more.
  }
  return run;
}
