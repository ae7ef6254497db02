import { writeSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { CLIENT_IDS } from '../../clients/index.ts';
import { eitherOf } from '../../core/lists.ts';
import { answerHook } from '../../hooks/answer.ts';
import type { HookOptions } from '../../hooks/flags.ts';
import { STDOUT } from '../views/terminal.ts';

/** Always exits 0, since any other code can block the agent. The exit does not wait for an input that stays open. */
async function hook(options: HookOptions): Promise<void> {
  const exit = (): never => process.exit(0);
  process.removeAllListeners('uncaughtException').on('uncaughtException', exit);
  // The output is smaller than an empty pipe holds, so one write takes all of it.
  writeSync(STDOUT, await answerHook(options, process.stdin));
  exit();
}

export function define(command: Command): void {
  // Every value is optional and unknown words are let through, because a usage error would not exit 0.
  command
    .option('--client [name]', eitherOf(CLIENT_IDS))
    .option('--event [name]', "the client's name for the event")
    .option('--match [kind]', "what the hook's matcher selects: shell, spawn, other or clear")
    .option('--caller [pid]', "the client's process")
    .addOption(new Option('--seen [lights]').hideHelp())
    .allowUnknownOption()
    .allowExcessArguments()
    .action(hook);
}
