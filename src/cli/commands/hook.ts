import { type Command, Option } from 'commander';
import { CLIENT_IDS } from '../../clients/index.ts';
import { eitherOf } from '../../core/lists.ts';
import { runHook } from '../../hooks/answer.ts';
import type { HookOptions } from '../../hooks/flags.ts';
import { applyPolicy } from '../../hooks/policy.ts';
import { standardInput } from '../../hooks/standard-input.ts';

export function define(command: Command): void {
  // Every value is optional and unknown words are let through, because a usage error would not exit 0.
  command
    .option('--client [name]', eitherOf(CLIENT_IDS))
    .option('--event [name]', "the client's name for the event")
    .option('--match [kind]', "what the hook's matcher selects: shell, spawn, other or clear")
    .option('--caller [pid]', "the client's process")
    .option('--timeout [seconds]', 'the time-out that the hook is registered with')
    .addOption(new Option('--seen [lights]').hideHelp())
    .allowUnknownOption()
    .allowExcessArguments()
    .action((options: HookOptions) => {
      // Only the shell entry gives `--seen`.
      const input = options.seen === undefined ? process.stdin : standardInput();
      return runHook(options, input, applyPolicy);
    });
}
