// A job gets its caller's environment, which is not ours: bin/mac-pressure keeps NODE_OPTIONS and the like from our
// Node, and its shell drops variables whose names are not shell names and sets others, such as PWD.
//
// Under `run` that shell stays alive and becomes the job, so we can read from Linux what it was given, and tell it
// what to put back. Under `batch` it has replaced itself with us, so it hands over what we lack in one variable.

import { spawnSync } from 'node:child_process';
import { lostFrom } from '../core/lists.ts';
import { shellWord } from '../core/safe-text.ts';

const ENV = '/usr/bin/env';

/** BusyBox's has no `-S`. Loading execa would slow every `run`. */
const canExpand = (): boolean => spawnSync(ENV, ['-S', '--version']).status === 0;

/**
 * For `run`: the start of a shell line that turns `current` into `given`. Further variables and a command may follow.
 * Every user can read arguments, so `env` takes each value from a variable, which it then removes.
 */
export function restoringLine(given: string[], current: string[]): string {
  const nameOf = (entry: string): string => entry.slice(0, entry.indexOf('='));
  const isVariable = (entry: string): boolean => entry.indexOf('=') > 0;
  const givenNames = given.filter(isVariable).map(nameOf);
  const added = given.length > 0 ? lostFrom(current.filter(isVariable).map(nameOf), givenNames) : [];
  const lost = lostFrom(given.filter(isVariable), current);
  const line = (unset: string[], rest: string[]): string =>
    ['exec', ENV, ...unset.flatMap((name) => ['-u', name]), ...rest].map(shellWord).join(' ');
  if (lost.length === 0 || !canExpand()) return line(added, ['--', ...lost]);
  const carriers = lost.map((_, index) => `_mp_value${index}`);
  const exports = lost.map((entry, index) => `${carriers[index]}=${shellWord(entry.slice(nameOf(entry).length + 1))}`);
  const settings = lost.map((entry, index) => `'${nameOf(entry).replace(/['\\]/g, '\\$&')}='\${${carriers[index]}}`);
  return `export ${exports.join(' ')}; ${line([...added, ...carriers], ['-S', `-- ${settings.join(' ')}`])}`;
}

/** For `batch`. The variable holds NAME=VALUE entries, each ended by a zero byte, in base64. */
export function callerEnvironment(): NodeJS.ProcessEnv {
  const { MAC_PRESSURE_WITHHELD = '', ...env } = process.env;
  const withheld = Buffer.from(MAC_PRESSURE_WITHHELD, 'base64').toString();
  for (const [, name = '', value] of withheld.matchAll(/([^=\0]+)=([^\0]*)/g)) env[name] = value;
  return env;
}
