import type { Command } from 'commander';
import { planUninstall } from '../../setup/uninstall.ts';
import { findHome } from '../../store/home.ts';
import { applyPlan, printNotes } from './install.ts';

async function uninstall({ purge, dryRun }: { purge?: boolean; dryRun?: boolean }): Promise<void> {
  const plan = await planUninstall(findHome(), { purge });
  await applyPlan(plan, dryRun);
  printNotes(plan);
}

export function define(command: Command): void {
  command
    .option('--purge', 'also delete our data: config, rules, history and saved threads')
    .option('--dry-run', 'show the changes, and make none')
    .action(uninstall);
}
