// Processes that wait for a target's end without being above it, as `tail --pid` and `while pgrep …` do.

import type { ProcessReading } from '../core/snapshot.ts';
import { fileName } from '../process/launch.ts';
import type { ProcessTree } from '../process/tree.ts';
import { awaitedBy, findProgram } from '../programs/catalogue.ts';
import { isOurEntry, shellSourceOf } from '../programs/classify.ts';
import { programOf } from '../programs/program.ts';
import { hasLoopThatReacts, onlyWatches } from '../programs/shell/next-steps.ts';
import type { Look } from './look.ts';
import { readShell } from './script.ts';

/** How any language asks whether a process is there. A variable may be called `ps` or `is_running` too. */
const FINDS_PROCESSES =
  /\b(pgrep|pidof|ps(?=['"]| +[-a-z|])(?! in )|kill -(s )?0|kill[ (]0|kill\([^\n,]+, ?0|pid_exists|process_iter|wait_procs|pidfd_open|is_running(?=\())\b|\/proc\/[$\d{%'"]/;
const WAITS = /\b(while|until|sleep|wait_procs|select|setInterval|setTimeout)\b/;

const wordsOf = (text: string): string[] => text.split(/[\s='"(),;|[\]]+/).map(fileName);

/** `going` is all that ends. */
export function findWatchers(look: Look, tree: ProcessTree<ProcessReading>, going: ProcessReading[]): ProcessReading[] {
  const inside = new Set(tree.withDescendants(going));
  const outside = look.processes.filter((one) => !inside.has(one) && !look.protectedPids.has(one.pid));
  const operandsOf = ({ pid }: ProcessReading): string[] =>
    wordsOf(look.argvOf(pid).slice(1).join(' ')).filter((word) => /^[^-]/.test(word));
  const marks = going.flatMap(({ pid, name, kind }) => (kind === 'shell' ? `${pid}` : [`${pid}`, name]));
  const locks = going.flatMap((one) => (awaitedBy(one.name) === 'lock' ? operandsOf(one) : []));
  const isOfSameHand = (one: ProcessReading): boolean => going.some(({ owner }) => owner === one.owner);

  function isWaiter(one: ProcessReading): boolean {
    if (tree.childrenOf(one).length > 0) return false;
    const operands = operandsOf(one);
    if (awaitedBy(one.name) !== 'lock') return operands.some((word) => marks.includes(word));
    // A bare descriptor does not show which lock it is.
    return operands.some((word) => locks.includes(word)) || (/^\d+$/.test(operands.at(-1) ?? '') && isOfSameHand(one));
  }

  // What it looks for may stand in a file or a variable.
  const polls = (one: ProcessReading, text: string): boolean =>
    WAITS.test(text) &&
    FINDS_PROCESSES.test(text) &&
    (isOfSameHand(one) || [...wordsOf(text), ...operandsOf(one)].some((word) => marks.includes(word)));

  function isPollingShell(shell: ProcessReading): boolean {
    const children = tree.childrenOf(shell);
    const sleeps = children.some(({ name }) => name === 'sleep');
    // One that is at another step is not polling now.
    if (!sleeps && !children.every(({ name }) => /^(pgrep|pidof|ps|grep)$/.test(name))) return false;
    const { text } = readShell(look, shell);
    // A typed line cannot be read.
    if (!text) return sleeps && isOfSameHand(shell) && !!shellSourceOf(look.argvOf(shell.pid));
    return hasLoopThatReacts(text) && polls(shell, text) && !onlyWatches(text);
  }

  /** An unknown program may do anything next. One that started earlier can have the PID only by chance. */
  function isPollingProgram(one: ProcessReading): boolean {
    const argv = look.argvOf(one.pid);
    const program = programOf({ executable: '', argv });
    if (findProgram(program.name) || isOurEntry(program)) return false;
    const operands = operandsOf(one);
    if (going.some(({ pid, startedAt }) => startedAt <= one.startedAt && operands.includes(`${pid}`))) return true;
    // A package's code may ask about processes for any reason.
    if (!program.runtime || /(node_modules|-packages)\//.test(program.path)) return false;
    return polls(one, (program.path && look.readScript(one.pid, program.path)) || argv.join(' '));
  }

  return outside.filter((one) => {
    if (one.kind === 'shell') return isPollingShell(one);
    return awaitedBy(one.name) ? isWaiter(one) : one.kind !== 'mcp' && isPollingProgram(one);
  });
}
