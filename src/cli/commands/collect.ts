import type { Command } from 'commander';
import { collect } from '../../monitor/collect.ts';
import { findHome } from '../../store/home.ts';

const write = (text: string): Promise<boolean> =>
  new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));

export function define(command: Command): void {
  command.argument('[period]', 'what Netdata passes to every plugin; ignored').action(async () => {
    // Netdata starts its plugins with SIGPIPE ignored, so only a failed write shows that it has gone.
    process.stdout.on('error', () => {});
    await collect(findHome(), write);
  });
}
