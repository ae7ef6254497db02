// Which of a job's Node programs may be in the background under `nohup`. Node wipes out the trace of both.
// programs/hidden-nohup.ts judges the `nohup`. This adds what the job's living shells show of `&`.

import { tryLook } from '../../core/errors.ts';
import { once } from '../../core/once.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { fileName, type Launch, pickVariables, resetsSignals } from '../../process/launch.ts';
import { hasShellMovedOn } from '../../process/pipes.ts';
import { processTable, tryListPipeEnds } from '../../process/table.ts';
import type { PipeEnd } from '../../process/types.ts';
import { isNohupPossible } from '../../programs/hidden-nohup.ts';
import { firstWordOf, isForkedByNode, START_VARIABLES, saysNohup, startMarksOf } from '../../programs/plain-start.ts';
import { shellLineOf } from '../../programs/runtimes.ts';
import { isNextStep } from '../../programs/shell/next-steps.ts';
import { openScriptsOf } from '../../programs/shell/running-script.ts';
import { type Command, parseLine } from '../../programs/shell/shell-parser.ts';
import { tryReadText } from '../../store/files.ts';
import type { JobGroup } from './membership.ts';
import { isShell } from './programs.ts';

type Job = Pick<JobGroup, 'leader' | 'saysNohup'>;
type Start = Pick<Launch, 'argv' | 'variables'>;

/** `undefined` where the environment cannot be read, as on a Mac. */
function readStart({ pid }: ProcessFacts): Start | undefined {
  const environment = processTable.readEnvironment(pid).join('\0');
  const argv = environment ? tryLook(() => processTable.readArguments(pid).argv) : undefined;
  return argv && { argv, variables: pickVariables(environment, '\0', START_VARIABLES) };
}

const inputOf = ({ pid }: ProcessFacts): string => tryLook(() => processTable.readStreams(pid)[0]) ?? '';

/** The words of each background command under `nohup` after which the shell does no work before it waits. */
function awaitedUnderNohup(text: string): string[][] {
  const commands = saysNohup(text) ? parseLine(text) : [];
  const isWork = (one: Command): boolean => isNextStep(one) && !one.words.some((word) => word.includes('$!'));
  const isAwaited = (index: number): boolean =>
    commands.slice(index + 1).find((one) => one.words[0] === 'wait' || isWork(one))?.words[0] === 'wait';
  return commands.flatMap(({ words, joint }, index) =>
    joint === '&' && words.map(fileName).includes('nohup') && isAwaited(index) ? [words] : [],
  );
}

/** A script's earlier commands run in the foreground, so the one under `nohup` must have this one's last word, or a variable. */
function isAwaitedByScript(shell: ProcessFacts, { argv }: Start): boolean {
  const lastWord = fileName(argv.join(' ').trim().split(' ').at(-1) ?? '');
  // All of it is read, since here what goes unseen is not spared.
  return openScriptsOf(shell.pid)
    .flatMap((path) => awaitedUnderNohup(tryReadText(path) ?? '').flat())
    .some((word) => word.includes('$') || word.split(/[\s/]/).includes(lastWord));
}

function mayBeInBackground(row: ProcessFacts, tree: ProcessFacts[], job: Job, pipeEnds: () => PipeEnd[]): boolean {
  const leader = tree.find(({ pid }) => pid === job.leader?.pid);
  const start = readStart(row);
  if (!start || isForkedByNode(start)) return false;
  // What the whole job was started through says nothing about one part of it.
  const jobsStart = leader && readStart(leader);
  const isOwnWord = firstWordOf(start) !== '' && firstWordOf(start) !== (jobsStart && firstWordOf(jobsStart));
  const isPlain = isOwnWord && startMarksOf(start, { isOwnWord }).isPlain;
  const parent = tree.find(({ pid }) => pid === row.ppid);
  const above = parent && isShell(parent) ? readStart(parent) : undefined;
  const line = (above && shellLineOf(above.argv)) || undefined;
  if (!isNohupPossible({ isPlain }, above && { kind: 'shell', isScript: !line || saysNohup(line) })) return false;
  if (!parent) return true;
  // The job's shell may have become its last command, which then has the shell's children. Bash leaves them another first
  // word than its own. Dash leaves only what it gives to every background command: no input.
  if (!isShell(parent)) return parent === leader && (isOwnWord || (!!job.saysNohup && inputOf(row) === '/dev/null'));
  if (!above) return false;
  const siblings = tree.filter(({ ppid }) => ppid === row.ppid);
  if (hasShellMovedOn(row, siblings, pipeEnds())) return true;
  return line === undefined ? isAwaitedByScript(parent, start) : awaitedUnderNohup(line).length > 0;
}

/** Ask before the job is signalled: its shells are the evidence, and they end first. */
export function findHiddenNohup(tree: ProcessFacts[], job: Job, pipeEnds = once(tryListPipeEnds)): ProcessFacts[] {
  return tree.filter(
    (row) =>
      row.pid !== job.leader?.pid && resetsSignals(row.executable) && mayBeInBackground(row, tree, job, pipeEnds),
  );
}
