import type { Command } from 'commander';
import { printStatusLine } from '../print-status-line.ts';

export function define(command: Command): void {
  command
    .option('--no-color', 'print plain text, as for tmux')
    .action(({ color }: { color: boolean }) => printStatusLine(color));
}
