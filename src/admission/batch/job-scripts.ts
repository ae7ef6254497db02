// What the text of a job's command, and of the scripts that it leads to, gives away.

import { dirname, join, resolve } from 'node:path';
import which from 'which';
import { KiB } from '../../core/units.ts';
import { tryReadStart, tryStat } from '../../store/files.ts';
import { expandTilde } from '../../store/home.ts';

const OWN_STREAM = /\/dev\/std(out|err)|\/(dev|proc\/[^/]+)\/fd\/[12]\b/;
const SCRIPTS_OF = new Map([
  ['make', 'Makefile'],
  ...['npm', 'pnpm', 'yarn'].map((tool) => [tool, 'package.json'] as const),
]);
/** They differ from one terminal to the next, and choose no target. */
const OF_THE_SHELL = new Set(['_', 'SHLVL', 'PWD', 'OLDPWD', 'PATH', 'TERM', 'COLUMNS', 'LINES']);
const MOST_WORDS = 2000;
const SCRIPT_BYTES = 64 * KiB;

function textsOf(argv: string[], cwd: string): string[] {
  const command = argv.join(' ');
  const texts = new Map([[join(cwd, '-'), command]]);
  let wordsLeft = MOST_WORDS;
  for (const [source, text] of texts) {
    for (const word of new Set(text.match(/[\p{L}\d_.~/-]+/gu))) {
      if (wordsLeft-- <= 0) break;
      const name = SCRIPTS_OF.get(word) ?? expandTilde(word);
      const isInCommand = text === command && !name.includes('/');
      const program = (isInCommand && which.sync(name, { nothrow: true })) || [];
      // The second is what `$(dirname "$0")/lib.sh` comes to.
      for (const path of [resolve(cwd, name), join(dirname(source), name), program].flat()) {
        const script = !texts.has(path) && tryStat(path)?.size && tryReadStart(path, SCRIPT_BYTES);
        if (script && !script.includes('\0')) texts.set(path, script);
      }
    }
  }
  return [...texts.values()];
}

/** Whether it has a name for its own output, such as /dev/stderr. */
export const reopensOutput = (argv: string[], cwd: string): boolean =>
  textsOf(argv, cwd).some((text) => OWN_STREAM.test(text));

/** Those of `env` that it names in any language, and any that a shell would expand. */
export function variablesNamedBy(argv: string[], cwd: string, env: NodeJS.ProcessEnv): string[] {
  const words = textsOf(argv, cwd).flatMap((text) => [...text.matchAll(/(\$\{?)?(\w+)/g)]);
  const names = words.flatMap(([, dollar, name = '']) => (dollar || Object.hasOwn(env, name) ? name : []));
  return [...new Set(names)].filter((name) => !OF_THE_SHELL.has(name));
}
