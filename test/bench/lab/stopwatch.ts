import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../../src/core/safe-text.ts';
import type { Box } from './lab.ts';
import { median } from './row.ts';

export interface Timed {
  argv: string[];
  input?: string;
  exitCode?: number;
}

export interface Timing {
  ms: number;
  /** Of the last round. */
  output: string;
}

/** With fewer, the slowest of thirty hooks is whichever met the most noise. */
const ROUNDS = 21;
/** These fill the file cache. */
const WARM_UP_ROUNDS = 2;
const BASELINE: Timed = { argv: [process.execPath, '-e', '0'] };

/** Bash starts and times them: Node's own way of starting a process would add a millisecond or two to each. */
function timeRound(commands: Timed[], { userHome, env }: Box, caller: string): Timing[] {
  const [input, output] = [join(userHome, 'input'), join(userHome, 'output')];
  const lines = commands.map(({ argv, input: text = '' }, n) => {
    const run = `${argv.map(shellWord).join(' ')} <${shellWord(input)} >&3`;
    const prepare = `printf %s ${shellWord(text)} >${shellWord(input)}; exec 3>${shellWord(output + n)}`;
    return `${prepare}; from=$EPOCHREALTIME; ${run}; echo $? $from $EPOCHREALTIME`;
  });
  const options = { env, cwd: userHome, encoding: 'utf8', argv0: caller };
  const printed = execFileSync('bash', ['--norc', '-c', lines.join('\n')], options);
  return commands.map(({ argv, exitCode = 0 }, n) => {
    const [code, from, to] = printed.split('\n')[n].split(' ').map(Number);
    if (code !== exitCode) throw new Error(`${argv.join(' ')} exited with ${code}`);
    if (!(to > from)) throw new Error('timing needs bash 5');
    return { ms: (to - from) * 1000, output: readFileSync(output + n, 'utf8') };
  });
}

/** Median wall times, from rounds in which each command takes its turn beside `node -e 0`. Their parent is `caller`. */
export function timeAgainstNode(
  box: Box,
  prepareRound: () => Timed[],
  caller = 'bash',
): { nodeMs: number; timings: Timing[] } {
  const rounds = Array.from({ length: WARM_UP_ROUNDS + ROUNDS }, () =>
    timeRound([BASELINE, ...prepareRound(), BASELINE], box, caller),
  ).slice(WARM_UP_ROUNDS);
  const timings = rounds[ROUNDS - 1].map(({ output }, n) => ({ output, ms: median(rounds.map((r) => r[n].ms)) }));
  return { nodeMs: median(rounds.flatMap((r) => [r[0].ms, r[r.length - 1].ms])), timings: timings.slice(1, -1) };
}
