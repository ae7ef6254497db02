// Which of a job's Node programs may be in the background under `nohup`. Node wipes out the trace of both.
import { type ProcessFacts, parseInstanceId } from '../../process/facts.ts';
import { fileName, type Launch, pickVariables } from '../../process/launch.ts';
import {
  firstWordOf,
  isForkedByNode,
  isStartedPlainly,
  resetsSignals,
  START_VARIABLES,
  saysNohup,
} from '../../process/plain-start.ts';
import { processTable, tryLook } from '../../process/table.ts';

/** Not from the catalogue of programs, which every `run` would then have to load. */
export const isShell = ({ executable }: ProcessFacts): boolean =>
  /^((ba|da|a|z|k|mk|c|tc)?sh|fish)$/.test(fileName(executable));

type Start = Pick<Launch, 'argv' | 'variables'>;

/** `undefined` where the environment cannot be read, as on a Mac. */
function readStart({ pid }: ProcessFacts): Start | undefined {
  const environment = processTable.readEnvironment(pid).join('\0');
  const argv = environment ? tryLook(() => processTable.readArguments(pid).argv) : undefined;
  return argv && { argv, variables: pickVariables(environment, '\0', START_VARIABLES) };
}

const stampOf = ({ instanceId }: ProcessFacts): number => parseInstanceId(instanceId)?.stamp ?? 0;

/** A shell starts nothing beside a foreground command but the later stages of its pipeline. */
function hasShellMovedOn(row: ProcessFacts, tree: ProcessFacts[]): boolean {
  const isYounger = (other: ProcessFacts): boolean => (stampOf(other) - stampOf(row) || other.pid - row.pid) > 0;
  const inputOf = ({ pid }: ProcessFacts): string => tryLook(() => processTable.readStreams(pid)[0]) ?? '';
  const shellInput = tree.filter(({ pid }) => pid === row.ppid).map(inputOf);
  const isLaterStage = (other: ProcessFacts): boolean =>
    inputOf(other).startsWith('pipe:') && !shellInput.includes(inputOf(other));
  return tree.some((other) => other.ppid === row.ppid && isYounger(other) && !isLaterStage(other));
}

function mayHideNohup(row: ProcessFacts, tree: ProcessFacts[], leader: ProcessFacts | undefined): boolean {
  const start = readStart(row);
  if (!start || isForkedByNode(start)) return false;
  // What the whole job was started through says nothing about one part of it.
  const jobsStart = leader && readStart(leader);
  const isOwnWord = firstWordOf(start) !== '' && firstWordOf(start) !== (jobsStart && firstWordOf(jobsStart));
  if (isOwnWord && isStartedPlainly(start)) return false;
  const parent = tree.find(({ pid }) => pid === row.ppid);
  if (!parent) return true;
  // The job's shell may have become its last command, which then has the shell's children, and another first word than theirs.
  if (!isShell(parent)) return parent === leader && isOwnWord;
  const above = readStart(parent);
  if (!above) return false;
  const line = above.argv.some((word) => /^-[a-z]*c[a-z]*$/.test(word)) ? above.argv.join(' ') : undefined;
  if (line !== undefined && !saysNohup(line)) return false;
  return hasShellMovedOn(row, tree) || /\bnohup\b[^;|\n]*&\s*wait\b/.test(line ?? '');
}

/** Ask before the job is signalled: its shells are the evidence, and they end first. */
export function findHiddenNohup(tree: ProcessFacts[], leaderPid: number | undefined): ProcessFacts[] {
  const leader = tree.find(({ pid }) => pid === leaderPid);
  return tree.filter((row) => row !== leader && resetsSignals(row.executable) && mayHideNohup(row, tree, leader));
}
