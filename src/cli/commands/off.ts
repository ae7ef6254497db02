import type { Command } from 'commander';
import { changeHome } from '../../monitor/change-home.ts';
import { setSwitch } from '../../store/files.ts';
import { findHome } from '../../store/home.ts';

export function define(command: Command): void {
  command.action(async () => {
    const home = findHome();
    const switchOff = (): void => setSwitch(home.off, true);
    await changeHome(home, switchOff, ({ off }) => off === true);
    console.log('mac-pressure is off: hooks say nothing, and nothing is measured. Undo: mac-pressure on');
  });
}
