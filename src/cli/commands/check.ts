// `mac-pressure` without a command: the check, `--kill` and `--fleet`.

import type { Command } from 'commander';
import { usageError } from '../../core/errors.ts';
import { printable } from '../../core/safe-text.ts';
import { spellingAdvice } from '../../core/spelling.ts';
import type { KillOptions } from './kill.ts';
import { printLight } from './light.ts';

interface Options extends KillOptions {
  kill?: string[];
  fleet?: boolean;
}

function unknownCommand(word: string, program: Command): Error {
  const known = [...program.commands.map((command) => command.name()), '--kill', '--fleet'];
  const advice = spellingAdvice(word, known, 'run mac-pressure alone for the light, or with --help');
  return usageError(`there is no command "${printable(word, 80)}"; ${advice}`);
}

async function check(options: Options, program: Command): Promise<number> {
  const [word] = program.args;
  if (word !== undefined) throw unknownCommand(word, program);
  if (options.kill) return (await import('./kill.ts')).runKill(options.kill, options);
  if (options.dryRun || options.confirmed) throw usageError('--dry-run and --confirmed go with --kill.');
  if (options.wholeLine || options.only) throw usageError('--whole-line and --only go with --kill.');
  if (!options.fleet) return printLight(options);
  await (await import('./fleet.ts')).printFleet(options);
  return 0;
}

export function define(program: Command): void {
  program
    .description('Prints the light, and exits 0 GREEN, 1 YELLOW, 2 RED or 3 UNKNOWN.')
    .option('--json', 'print JSON')
    .option('--quiet', 'print nothing')
    .option('--kill <target...>', 'end culprits or leftovers, by id or PID')
    .option('--dry-run', 'with --kill: check everything, and signal nothing')
    .option('--confirmed', "with --kill: the person has agreed to end their own or another session's work")
    .option('--whole-line', 'with --kill: also end the script or pipeline that the target is a step of')
    .addOption(
      program.createOption('--only', 'with --kill: leave that script or pipeline to itself').conflicts('wholeLine'),
    )
    .addOption(
      program
        .createOption('--fleet', 'list the lights of the machines that stream to one parent')
        .conflicts(['kill', 'quiet']),
    )
    .allowExcessArguments()
    .action(async (options: Options) => {
      process.exitCode = await check(options, program);
    });
}
