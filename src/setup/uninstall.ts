import { ALL_CLIENTS } from '../clients/index.ts';
import { tryReadText } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { installedDropIn, planDropInRemoval } from './drop-in.ts';
import { planLauncherRemoval } from './launcher.ts';
import { joinPlans, type Plan } from './plan.ts';
import { planPurge } from './purge.ts';
import { SERVICE_NAMES } from './services/manager.ts';
import { installedService, monitorStartedByHand, planServiceRemoval } from './services/service.ts';
import { knownSettingsPaths, openSettings, settingsPath } from './settings/client-settings.ts';
import { planRuleFileRemoval } from './settings/fix-rules.ts';
import { planUnregistration } from './settings/register.ts';

/** A plugin is the client's to remove. */
function pluginNotes(home: Home, settingsPaths: string[]): string[] {
  return ALL_CLIENTS.flatMap(({ id, title, setup: { plugin } }) => {
    const path = settingsPath(id);
    const isThere = settingsPaths.includes(path) && plugin?.isEnabled(openSettings(home, path).draft.get([]));
    return plugin && isThere ? `The ${title} plugin is still there: ${plugin.uninstallCommand}` : [];
  });
}

function leftovers(home: Home, settingsPaths: string[]): string[] {
  const byHand = monitorStartedByHand(home);
  return [
    ...pluginNotes(home, settingsPaths),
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
      ...planRuleFileRemoval(home),
      ...paths.flatMap((path) => planUnregistration(home, path)),
      ...SERVICE_NAMES.flatMap((name) => planServiceRemoval(home, name)),
      ...planDropInRemoval(home),
      ...planLauncherRemoval(home),
    ],
    notes: leftovers(home, paths),
  };
  return joinPlans([removal, purge ? await planPurge(home) : {}]);
}
