// The shell entry and the launcher send a hook call here, past the command-line parser.
import { join } from 'node:path';
import { runCached } from '../../hooks/compile-cache.ts';
import { findHome } from '../../store/home.ts';

// Each event runs other functions, so each has a cache of its own.
const kind = process.argv.filter(
  (word, index, words) => /^--(event|match)$/.test(words[index - 1] ?? '') && /^\w{1,30}$/.test(word),
);

try {
  runCached(join(__dirname, 'hook-body.cjs'), join(findHome().state, 'compiled', `hook-${kind.join('-')}`), require);
} catch (error) {
  console.error('mac-pressure hook:', error);
}
