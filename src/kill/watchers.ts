// Processes that wait for a target's end without being above it, as `tail --pid` and `while pgrep …` do.

import type { ProcessReading } from '../core/snapshot.ts';
import { fileName } from '../process/launch.ts';
import type { ProcessTree } from '../process/tree.ts';
import { awaitedBy } from '../programs/catalogue.ts';
import { shellSourceOf } from '../programs/classify.ts';
import { mayPoll, onlyWatches } from '../programs/shell/next-steps.ts';
import type { Look } from './look.ts';
import { readShell } from './script.ts';

const FINDS_PROCESSES = /\b(pgrep|pidof|ps|kill -(s )?0)\b|\/proc\/[$\d]/;

const wordsOf = (text: string): string[] => text.split(/[\s='"();|[\]]+/).map(fileName);

/** `going` is all that ends. */
export function findWatchers(look: Look, tree: ProcessTree<ProcessReading>, going: ProcessReading[]): ProcessReading[] {
  const inside = new Set(tree.withDescendants(going));
  const outside = look.processes.filter((one) => !inside.has(one) && !look.protectedPids.has(one.pid));
  const operandsOf = ({ pid }: ProcessReading): string[] =>
    wordsOf(look.argvOf(pid).slice(1).join(' ')).filter((word) => /^[^-]/.test(word));
  const marks = going.flatMap(({ pid, name, kind }) => (kind === 'shell' ? `${pid}` : [`${pid}`, name]));
  const locks = going.flatMap((one) => (awaitedBy(one.name) === 'lock' ? operandsOf(one) : []));

  function isWaiter(one: ProcessReading): boolean {
    if (!awaitedBy(one.name) || tree.childrenOf(one).length > 0) return false;
    const awaited = awaitedBy(one.name) === 'lock' ? locks : marks;
    return operandsOf(one).some((word) => awaited.includes(word));
  }

  function isPoller(shell: ProcessReading): boolean {
    if (shell.kind !== 'shell' || !tree.childrenOf(shell).some(({ name }) => name === 'sleep')) return false;
    const isOfSameHand = going.some(({ owner }) => owner === shell.owner);
    const { text } = readShell(look, shell);
    // A typed line cannot be read.
    if (!text) return isOfSameHand && !!shellSourceOf(look.argvOf(shell.pid));
    if (!mayPoll(text) || !FINDS_PROCESSES.test(text) || onlyWatches(text)) return false;
    // What it looks for may stand in a file or a variable.
    return isOfSameHand || [...wordsOf(text), ...operandsOf(shell)].some((word) => marks.includes(word));
  }

  return outside.filter((one) => isPoller(one) || isWaiter(one));
}
