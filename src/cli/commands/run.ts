import { readFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { Will } from '../../admission/job/keeper.ts';
import { dieOf } from '../../admission/job/own-signals.ts';
import { reap } from '../../admission/job/reap.ts';
import { type RunResult, runCommand } from '../../admission/run/run-command.ts';
import { say } from '../../admission/run/streams.ts';
import { defaultConfig, loadConfig } from '../../host/config.ts';
import { tryParseJson } from '../../host/files.ts';
import { findHome } from '../../host/home.ts';
import { messageOf, usageError } from '../../model/errors.ts';
import { printable } from '../../model/safe-text.ts';
import { secondsOption, sizeOption } from '../options.ts';

/** As a shell reports them. An emergency stop reads like the kernel's own kill for memory. */
const EXIT_CODES = { cannotStart: 126, notFound: 127, stopped: 137 };

interface RunOptions {
  memory?: number;
  maxMemory?: number;
  timeout?: number;
  reap?: boolean;
}

function endAs({ code, signal, startError, wasStopped }: RunResult, program: string): void {
  if (startError) {
    const isMissing = startError === 'ENOENT';
    say(`${printable(program)}: ${isMissing ? 'command not found' : `cannot be run (${startError})`}`);
    process.exitCode = isMissing ? EXIT_CODES.notFound : EXIT_CODES.cannotStart;
  } else if (wasStopped) {
    process.exitCode = EXIT_CODES.stopped;
  } else if (signal) {
    dieOf(signal);
  } else {
    process.exitCode = code;
  }
}

async function run(argv: string[], options: RunOptions): Promise<void> {
  if (options.reap) {
    const will = tryParseJson(readFileSync(0, 'utf8')) as Will | undefined;
    return will && reap(will);
  }
  const [program] = argv;
  if (!program) throw usageError('run needs a command, as in: mac-pressure run -- npm test');
  const home = findHome();
  const config = await loadConfig(home).catch((error) => {
    say(messageOf(error));
    say('running with the default limits');
    return defaultConfig();
  });
  const { memory: memoryBytes, maxMemory: maxMemoryBytes, timeout: timeoutMs } = options;
  endAs(await runCommand(home, config, { argv, memoryBytes, maxMemoryBytes, timeoutMs }), program);
}

export function define(command: Command): void {
  command
    .usage('[options] -- COMMAND...')
    .argument('[command...]')
    .option('--memory <size>', "the job's expected peak, in place of the learned one", sizeOption)
    .option('--max-memory <size>', 'stop the job when its processes hold more than this', sizeOption)
    .option('--timeout <seconds>', 'exit 75 if not admitted in this time (default: 10m)', secondsOption)
    .addOption(new Option('--reap').hideHelp())
    .passThroughOptions()
    .action(run);
}
