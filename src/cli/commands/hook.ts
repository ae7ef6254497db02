import type { Command } from 'commander';
import { runHook } from '../../hooks/main.ts';

export function define(command: Command): void {
  // The options are listed for the help alone: a usage error would exit 64, and a hook always exits 0.
  command
    .option('--client [name]', 'claude, codex or gemini')
    .option('--event [name]', "the client's name for the event")
    .option('--match [kind]', "what the hook's matcher selects: shell, spawn, other or clear")
    .option('--caller [pid]', "the client's process")
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => runHook(process.argv.slice(2)));
}
