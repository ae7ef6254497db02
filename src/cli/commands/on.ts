import { rmSync } from 'node:fs';
import type { Command } from 'commander';
import { changeHome } from '../../monitor/change-home.ts';
import { findHome } from '../../store/home.ts';

export function define(command: Command): void {
  command.action(async () => {
    const home = findHome();
    const switchOn = (): void => rmSync(home.off, { force: true });
    const isRunning = await changeHome(home, switchOn, ({ light }) => light !== 'UNKNOWN');
    console.log(isRunning ? 'mac-pressure is on.' : 'mac-pressure is on, but no monitor runs. Run mac-pressure start');
  });
}
