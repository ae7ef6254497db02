// Whether each client has our hooks, is able to run them, and gets an answer from them.
import { join } from 'node:path';
import { CLIENTS, type ClientId, clientTitle } from '../../clients/index.ts';
import { END_COMMAND } from '../../clients/permissions.ts';
import type { Plugin } from '../../clients/setup.ts';
import { readJson } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import { installedPath } from '../../store/installation.ts';
import { converse } from '../other-programs.ts';
import { openSettings, settingsPath, unreadablePart, wantedHooks } from '../settings/client-settings.ts';
import type { SettingsDraft } from '../settings/draft.ts';
import { stateOfFixRules } from '../settings/fix-rules.ts';
import { hookManifest, isOurCommand, ourEntries, syncHooks } from '../settings/hook-entries.ts';
import { type Finding, fail, INSTALL, ok, warn } from './finding.ts';
import { answersPrompts } from './hook-trial.ts';

/** A client runs its own copy of a plugin, which an upgrade of ours does not reach. */
function checkPlugin(check: string, client: ClientId, plugin: Plugin, draft: SettingsDraft): Finding {
  if (ourEntries(draft).length > 0) {
    return warn(check, 'both the plugin and the settings register the hooks, so each runs twice', INSTALL);
  }
  const root = plugin.findCopy(CLIENTS[client].folder(process.env));
  const copied = root ? readJson(join(root, 'hooks.json'), hookManifest) : undefined;
  const shipped = readJson(installedPath('hooks/hooks.json'), hookManifest);
  if (copied && JSON.stringify(copied) !== JSON.stringify(shipped)) {
    return fail(check, "the plugin's hooks are out of date", `${plugin.uninstallCommand}; ${plugin.installCommand}`);
  }
  return copied && answersPrompts(client, copied.hooks, { [plugin.rootVariable]: root })
    ? ok(check, "the plugin's hook answers")
    : fail(check, "the plugin's hook does not answer", `put mac-pressure on PATH; ${plugin.installCommand}`);
}

function checkRegistration(check: string, home: Home, client: ClientId, draft: SettingsDraft): Finding {
  const mend = `${INSTALL} --client ${client}`;
  if (ourEntries(draft).length === 0) return fail(check, `${clientTitle(client)} has no hooks of ours`, mend);
  const wanted = wantedHooks(home, client);
  syncHooks(draft, wanted);
  if (draft.isChanged()) return fail(check, 'the hooks are out of date, edited, or those of another home', mend);
  return answersPrompts(client, wanted) ? ok(check, 'the hook answers') : fail(check, 'the hook does not answer', mend);
}

function checkFixRules(client: ClientId, draft: SettingsDraft): Finding {
  const check = `${client}.fixes`;
  const allow = `${INSTALL} --client ${client} --allow-fixes`;
  const state = stateOfFixRules(client, draft);
  if (state === 'partly') return warn(check, `the rules for ${END_COMMAND} are incomplete or edited`, allow);
  if (state === 'allowed') return ok(check, `agents may run ${END_COMMAND}`);
  return ok(check, `an agent's kill is up to your own rules and sandbox. To allow it: ${allow}`);
}

export async function checkClient(home: Home, client: ClientId): Promise<Finding[]> {
  const { title, command, setup } = CLIENTS[client];
  const check = `${client}.hooks`;
  const path = settingsPath(client);
  const { draft } = openSettings(home, path);
  const settings = draft.get([]);
  const hooks = setup.plugin?.isEnabled(settings)
    ? checkPlugin(check, client, setup.plugin, draft)
    : checkRegistration(check, home, client, draft);
  if (hooks.status === 'fail') return [hooks];

  const obstacle = unreadablePart(client) ?? setup.findDisablingSetting(settings, isOurCommand);
  if (obstacle) {
    const detail = `its settings keep ${title} from running the hooks`;
    return [hooks, fail(`${client}.enabled`, detail, `remove ${obstacle} from ${path}`)];
  }
  const trust = await setup.trust?.check((args, messages) => converse(command, args, messages), isOurCommand);
  return [hooks, ...(trust ? [{ check: `${client}.trust`, ...trust }] : []), checkFixRules(client, draft)];
}
