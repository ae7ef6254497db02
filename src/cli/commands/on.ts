import type { Command } from 'commander';
import { changeHome } from '../../monitor/change-home.ts';
import { setSwitch } from '../../store/files.ts';
import { findHome } from '../../store/home.ts';

export function define(command: Command): void {
  command.action(async () => {
    const home = findHome();
    const switchOn = (): void => setSwitch(home.off, false);
    const isRunning = await changeHome(home, switchOn, ({ light }) => light !== 'UNKNOWN');
    console.log(isRunning ? 'mac-pressure is on.' : 'mac-pressure is on, but no monitor runs. Run mac-pressure start');
  });
}
