import type { Command } from 'commander';
import { readBatchFile } from '../../admission/batch/batch-file.ts';
import { runBatch } from '../../admission/batch/run-batch.ts';
import { dieOf } from '../../admission/job/own-signals.ts';
import { printable, shellWord } from '../../core/safe-text.ts';
import { loadConfig } from '../../store/config/load.ts';
import { MAX_JOBS } from '../../store/config/schema.ts';
import { findHome } from '../../store/home.ts';
import { plainDisplay, terminalDisplay } from '../views/batch-display.ts';
import { canRedraw } from '../views/terminal.ts';
import { countOption, secondsOption } from './options.ts';

interface BatchOptions {
  maxJobs?: number;
  timeout?: number;
  fresh?: boolean;
  rerun?: boolean;
  resume?: boolean;
  dryRun?: boolean;
}

async function batch(file: string, options: BatchOptions): Promise<void> {
  const home = findHome();
  const config = await loadConfig(home);
  config.batch.maxJobs = options.maxJobs ?? config.batch.maxJobs;
  const jobs = await readBatchFile(file, config.batch);
  if (options.dryRun) {
    for (const { name, argv } of jobs) console.log(`${name}: ${printable(argv.map(shellWord).join(' '))}`);
    return;
  }
  // A reader that has left, as `head` does, must not take the jobs with it.
  process.stdout.on('error', () => undefined);
  const display = (canRedraw() ? terminalDisplay : plainDisplay)(process.stdout);
  const request = {
    file,
    jobs,
    display,
    isFresh: options.fresh === true,
    rerun: options.rerun,
    resume: options.resume,
    timeoutMs: options.timeout,
  };
  const result = await runBatch(home, config, request);
  if ('signal' in result) dieOf(result.signal);
  else process.exitCode = result.code;
}

export function define(command: Command): void {
  command
    .argument('<file>', 'a YAML list of commands and agent prompts')
    .option('-j, --max-jobs <count>', `the most jobs at a time (default: ${MAX_JOBS})`, countOption)
    .option('--timeout <seconds>', 'exit 75 after holding this long with nothing running', secondsOption)
    .option('--fresh', 'forget an interrupted run of this file, and start from its first job')
    .option('--rerun', 'also run the jobs that an earlier run left half-done')
    .option('--resume', 'skip the jobs that are done, even if a variable that they name has changed')
    .option('--dry-run', 'check the file and list its jobs, running nothing')
    .action(batch);
}
