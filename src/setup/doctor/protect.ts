// Whether protect is on, and whether the monitor and each client let it work.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventNameOf, longestHoldSeconds } from '../../clients/hooks.ts';
import { CLIENTS, type ClientId } from '../../clients/index.ts';
import { formatDuration, SECOND_MS } from '../../core/units.ts';
import { whyInactive } from '../../protect/why-inactive.ts';
import { readConfig } from '../../store/config/load.ts';
import type { Home } from '../../store/home.ts';
import { readVerdict } from '../../store/light/read-verdict.ts';
import { findClients, openSettings, settingsPath } from '../settings/client-settings.ts';
import type { SettingsDraft } from '../settings/draft.ts';
import { ourEntries } from '../settings/hook-entries.ts';
import { type Finding, fail, INSTALL, ok } from './finding.ts';

function checkMonitor(home: Home): Finding {
  const fault = whyInactive(readVerdict(home.verdict));
  if (fault) return fail('protect', `on, but it does nothing: ${fault.cause}`, fault.mend);
  return ok('protect', 'on, and the monitor has taken it up');
}

/** In seconds. */
function shellHookTimeouts(draft: SettingsDraft, client: ClientId): number[] {
  const { hooks } = CLIENTS[client];
  const name = eventNameOf(hooks, 'PreToolUse');
  // Wider than `isOurCommand`, since the plugin's entries count too.
  return ourEntries(draft, (command) => command.includes('mac-pressure-hook') && command.includes('--match shell'))
    .filter(({ event }) => event === name)
    .map(
      ({ groupIndex, hookIndex }) =>
        Number(draft.get(['hooks', name, groupIndex, 'hooks', hookIndex, 'timeout'])) /
        hooks.timeoutOf(1, 'PreToolUse'),
    );
}

/** A client lets a command run when its hook times out, so a short time-out cuts every hold short. */
function checkHold(home: Home, client: ClientId, maxHoldMs: number): Finding {
  const { title, setup, folder } = CLIENTS[client];
  const check = `${client}.hold`;
  const { draft } = openSettings(home, settingsPath(client));
  const plugin = setup.plugin?.isEnabled(draft.get([])) ? setup.plugin : undefined;
  const copy = plugin?.findCopy(folder(process.env));
  const timeouts = shellHookTimeouts(copy ? openSettings(home, join(copy, 'hooks.json')).draft : draft, client);
  const hold = `a hold of ${formatDuration(maxHoldMs)}`;
  if (timeouts.some((timeout) => longestHoldSeconds(timeout) * SECOND_MS >= maxHoldMs))
    return ok(check, `the hook's time-out allows ${hold}`);
  const mend = plugin ? `${plugin.uninstallCommand}; ${plugin.installCommand}` : `${INSTALL} --client ${client}`;
  return fail(check, `${title} has no hook whose time-out allows ${hold}`, mend);
}

export async function checkProtect(home: Home): Promise<Finding[]> {
  if (!existsSync(home.protectOn)) return [ok('protect', 'off, so agents are only advised: mac-pressure protect on')];
  const { maxHold } = (await readConfig(home)).config.protect;
  return [checkMonitor(home), ...findClients().map((client) => checkHold(home, client, maxHold))];
}
