import type { Command } from 'commander';
import { findHome } from '../../host/home.ts';
import { planUninstall } from '../../setup/uninstall.ts';
import { carryOut, printNotes } from '../carry-out.ts';

async function uninstall({ purge, dryRun }: { purge?: boolean; dryRun?: boolean }): Promise<void> {
  const plan = await planUninstall(findHome(), { purge });
  await carryOut(plan, dryRun);
  printNotes(plan);
}

export function define(command: Command): void {
  command
    .option('--purge', 'also delete our data: config, rules, history and saved threads')
    .option('--dry-run', 'show the changes, and make none')
    .action(uninstall);
}
