import { readFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { answerLauncher } from '../../admission/run/launcher.ts';
import { usageError } from '../../core/errors.ts';
import { MINUTE_MS } from '../../core/units.ts';
import { loadConfig } from '../../store/config/load.ts';
import { RUN_TIMEOUT_MS } from '../../store/config/schema.ts';
import { findHome } from '../../store/home.ts';
import { secondsOption, sizeOption } from './options.ts';

interface RunOptions {
  memory?: number;
  maxMemory?: number;
  timeout?: number;
  reap?: boolean;
}

async function run(argv: string[], options: RunOptions): Promise<void> {
  if (options.reap) {
    // Loaded late, since it brings the catalogue of programs, for which every command would wait.
    const { parseCleanup, reap } = await import('../../admission/job/reap.ts');
    return reap(parseCleanup(readFileSync(0, 'utf8')));
  }
  if (!argv[0]) throw usageError('run needs a command, as in: mac-pressure run -- npm test');
  const home = findHome();
  const { run: policy } = await loadConfig(home);
  const { memory: memoryBytes, maxMemory: maxMemoryBytes, timeout: timeoutMs } = options;
  await answerLauncher(home, policy, { argv, memoryBytes, maxMemoryBytes, timeoutMs });
}

export function define(command: Command): void {
  command
    .usage('[options] -- COMMAND...')
    .argument('[command...]')
    .option('--memory <size>', "the job's expected peak, in place of the learned one", sizeOption)
    .option('--max-memory <size>', 'stop the job when its processes hold more than this', sizeOption)
    .option(
      '--timeout <seconds>',
      `exit 75 if not admitted in this time (default: ${RUN_TIMEOUT_MS / MINUTE_MS}m)`,
      secondsOption,
    )
    // For the shell that cleans up after a watcher which has died.
    .addOption(new Option('--reap').hideHelp())
    .passThroughOptions()
    .action(run);
}
