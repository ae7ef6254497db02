import { existsSync } from 'node:fs';
import { Argument, type Command } from 'commander';
import { faultText } from '../../core/alert.ts';
import { printable } from '../../core/safe-text.ts';
import { changeHome } from '../../monitor/change-home.ts';
import { whyInactive } from '../../protect/why-inactive.ts';
import { setSwitch } from '../../store/files.ts';
import { findHome, type Home } from '../../store/home.ts';
import { readVerdict } from '../../store/light/read-verdict.ts';

const WHAT_IT_DOES =
  "Agents' heavy commands wait for room, and disposable leftovers are ended. When memory is about to run out, " +
  'the agent command that grows is paused; a test, build or search that still does not fit is ended.';

function stateLines(home: Home): string[] {
  if (!existsSync(home.protectOn)) {
    return ['Protect is off: nothing is held, paused or ended. mac-pressure report shows what it would have done.'];
  }
  const verdict = readVerdict(home.verdict);
  const fault = whyInactive(verdict);
  if (fault) return [printable(`Protect is on, but does nothing now: ${faultText(fault)}`)];
  const paused = verdict.protect?.paused ?? [];
  return [`Protect is on. ${WHAT_IT_DOES}`, ...paused.map((text) => `Paused: ${printable(text)}`)];
}

async function protect(state: 'on' | 'off' | undefined): Promise<void> {
  const home = findHome();
  const change = (): void => setSwitch(home.protectOn, state === 'on');
  if (state) {
    await changeHome(home, change, (now) => now.off || now.source === 'trace' || !!now.protect === (state === 'on'));
  }
  console.log(stateLines(home).join('\n'));
  if (state === 'on') console.log('Undo: mac-pressure protect off');
}

export function define(command: Command): void {
  command.addArgument(new Argument('[state]', 'without it, the state is shown').choices(['on', 'off'])).action(protect);
}
