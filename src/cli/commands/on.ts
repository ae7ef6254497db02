import { rmSync } from 'node:fs';
import type { Command } from 'commander';
import { awaitMonitor, changingHome } from '../../monitor/change-home.ts';
import { findHome } from '../../store/home.ts';

export function define(command: Command): void {
  command.action(async () => {
    const home = findHome();
    await changingHome(home, () => rmSync(home.off, { force: true }));
    const isRunning = await awaitMonitor(home, (verdict) => verdict.light !== 'UNKNOWN');
    console.log(isRunning ? 'mac-pressure is on.' : 'mac-pressure is on, but no monitor runs. Run mac-pressure start');
  });
}
