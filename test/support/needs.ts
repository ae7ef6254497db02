import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import which from 'which';
import { installedPath } from '../../src/store/installation.ts';

/** Skips the test with a word on a user's machine. In CI, where everything is installed, it fails. */
export function needs(context, isPresent, what) {
  if (isPresent) return;
  if (process.env.CI && process.platform === 'linux') throw new Error(`CI lacks ${what}`);
  context.skip(`needs ${what}`);
}

/** Returns the program's path. */
export function needsProgram(context, name) {
  const path = which.sync(name, { path: [process.env.PATH, '/usr/sbin', '/sbin'].join(delimiter), nothrow: true });
  needs(context, path, name);
  return path;
}

/** Returns a path in the public samples, which are kept beside the checkout and are never required. */
export function needsSamples(context, ...parts) {
  const folder = process.env.MAC_PRESSURE_TEST_SAMPLES ?? installedPath('../shared/samples');
  if (!existsSync(folder)) context.skip('needs the public samples: set MAC_PRESSURE_TEST_SAMPLES');
  return join(folder, ...parts);
}
