import { tryReadText } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { runningMonitor } from '../store/lock.ts';
import { joinPlans, type Plan } from './change.ts';
import { installedDropIn, planDropInRemoval } from './drop-in.ts';
import { planLauncherRemoval } from './launcher.ts';
import { planPurge } from './purge.ts';
import { installedService, planServiceRemoval, SERVICE_NAMES } from './services/service.ts';
import { knownSettingsPaths, openSettings, settingsPath } from './settings/client-settings.ts';
import { hasOurPlugin, PLUGIN_ID, planUnregistration } from './settings/register.ts';

function leftovers(home: Home, settingsPaths: string[]): string[] {
  const claude = settingsPath('claude');
  const hasPlugin = settingsPaths.includes(claude) && hasOurPlugin(openSettings(home, claude).draft);
  const byHand = !installedService(home, 'monitor') && runningMonitor(home);
  return [
    hasPlugin && `The Claude Code plugin is still there: claude plugin uninstall ${PLUGIN_ID}`,
    byHand && `A monitor that was started by hand still runs, PID ${byHand.pid}.`,
    installedDropIn(home) && 'Restart your Netdata, so that it drops our plugin and rules.',
    installedService(home, 'supervisor') && 'Agents that the supervisor started go on running in tmux.',
  ].filter((note) => typeof note === 'string');
}

/** Changes nothing. Throws when a file with our entries does not parse, or when the folder to purge is not ours. */
export async function planUninstall(home: Home, { purge = false } = {}): Promise<Plan> {
  // A broken file that never mentions us is no reason to refuse.
  const paths = knownSettingsPaths(home).filter((path) => tryReadText(path)?.includes('mac-pressure'));
  const removal = {
    changes: [
      ...paths.flatMap((path) => planUnregistration(home, path)),
      ...SERVICE_NAMES.flatMap((name) => planServiceRemoval(home, name)),
      ...planDropInRemoval(home),
      ...planLauncherRemoval(home),
    ],
    notes: leftovers(home, paths),
  };
  return joinPlans([removal, purge ? await planPurge(home) : {}]);
}
