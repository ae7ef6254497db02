// The kill that `install --allow-fixes` allows. Its rules match whatever follows `end`, so it must never take an option.
import type { Command } from 'commander';
import { runKill } from './kill.ts';

export function define(command: Command): void {
  command.argument('<target...>', 'ids or PIDs that the verdict lists').action(async (targets: string[]) => {
    process.exitCode = await runKill(targets, { takesNoConsent: true });
  });
}
