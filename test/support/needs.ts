import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { installedPath } from '../../src/store/installation.ts';

/** Skips the test with a word on a user's machine. In CI, where everything is installed, it fails. */
export function needs(context, isPresent, what) {
  if (isPresent) return;
  if (process.env.CI && process.platform === 'linux') throw new Error(`CI lacks ${what}`);
  context.skip(`needs ${what}`);
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Returns the program's path. */
export function needsProgram(context, name) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/sbin'];
  const path = folders.map((folder) => join(folder, name)).find(isExecutable);
  needs(context, path, name);
  return path;
}

/** Returns a path in the public samples, which are kept beside the checkout and are never required. */
export function needsSamples(context, ...parts) {
  const folder = process.env.MAC_PRESSURE_TEST_SAMPLES ?? installedPath('../shared/samples');
  if (!existsSync(folder)) context.skip('needs the public samples: set MAC_PRESSURE_TEST_SAMPLES');
  return join(folder, ...parts);
}
