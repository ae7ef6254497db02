import { dirname, join } from 'node:path';
import { checkCodexTrust } from '../../clients/codex/trust.ts';
import { CLIENTS, type ClientId, clientTitle } from '../../clients/index.ts';
import { tryReadJson } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import { installedPath } from '../../store/installation.ts';
import { openSettings, settingsPath, unreadablePart, wantedHooks } from '../settings/client-settings.ts';
import type { SettingsDraft } from '../settings/draft.ts';
import { type HookSettings, isOurCommand, ourEntries, syncHooks } from '../settings/hook-entries.ts';
import { hasOurPlugin, PLUGIN_ID } from '../settings/register.ts';
import { type Finding, fail, INSTALL, ok, warn } from './finding.ts';
import { hookAnswers } from './hook-trial.ts';

function answersPrompts(client: ClientId, hooks: HookSettings | undefined, env?: NodeJS.ProcessEnv): boolean {
  const [event = ''] =
    Object.entries(CLIENTS[client].hooks.events).find(([, ours]) => ours === 'UserPromptSubmit') ?? [];
  const command = hooks?.[event]?.[0]?.hooks[0]?.command;
  return command !== undefined && hookAnswers(command, event, env);
}

/** The step that makes the client run our hooks again, if its settings stop it. */
function howToEnable(client: ClientId, draft: SettingsDraft): string | undefined {
  const unreadable = unreadablePart(client);
  if (unreadable) return `remove ${unreadable}`;
  if (draft.get(['disableAllHooks']) === true) return 'remove disableAllHooks';
  if (draft.get(['hooksConfig', 'enabled']) === false) return 'remove hooksConfig.enabled';
  const disabled = draft.get(['hooksConfig', 'disabled']);
  return Array.isArray(disabled) && disabled.map(String).some(isOurCommand)
    ? 'remove our entries of hooksConfig.disabled'
    : undefined;
}

/** Claude Code runs its own copy of a plugin. */
function checkPlugin(check: string, draft: SettingsDraft): Finding {
  if (ourEntries(draft).length > 0) {
    return warn(check, 'both the plugin and the settings register the hooks, so each runs twice', INSTALL);
  }
  const registry = tryReadJson(join(dirname(settingsPath('claude')), 'plugins/installed_plugins.json')) as
    | { plugins?: Record<string, { installPath?: string }[]> }
    | undefined;
  const root = registry?.plugins?.[PLUGIN_ID]?.[0]?.installPath;
  const manifest = root ? (tryReadJson(join(root, 'hooks.json')) as { hooks?: HookSettings } | undefined) : undefined;
  const shipped = tryReadJson(installedPath('hooks/hooks.json'));
  if (manifest && JSON.stringify(manifest) !== JSON.stringify(shipped)) {
    return fail(
      check,
      "the plugin's hooks are out of date",
      `claude plugin uninstall ${PLUGIN_ID}; claude plugin install ${PLUGIN_ID}`,
    );
  }
  if (answersPrompts('claude', manifest?.hooks, { CLAUDE_PLUGIN_ROOT: root }))
    return ok(check, "the plugin's hook answers");
  return fail(
    check,
    "the plugin's hook does not answer",
    `put mac-pressure on PATH; claude plugin install ${PLUGIN_ID}`,
  );
}

function checkRegistration(check: string, home: Home, client: ClientId, draft: SettingsDraft): Finding {
  const mend = `${INSTALL} --client ${client}`;
  if (ourEntries(draft).length === 0) return fail(check, `${clientTitle(client)} has no hooks of ours`, mend);
  const wanted = wantedHooks(home, client);
  syncHooks(draft, wanted);
  if (draft.isChanged()) return fail(check, 'the hooks are out of date, edited, or those of another home', mend);
  return answersPrompts(client, wanted) ? ok(check, 'the hook answers') : fail(check, 'the hook does not answer', mend);
}

export async function checkClient(home: Home, client: ClientId): Promise<Finding[]> {
  const check = `${client}.hooks`;
  const { draft } = openSettings(home, settingsPath(client));
  const usesPlugin = client === 'claude' && hasOurPlugin(draft);
  const hooks = usesPlugin ? checkPlugin(check, draft) : checkRegistration(check, home, client, draft);
  if (hooks.status === 'fail') return [hooks];
  const step = howToEnable(client, draft);
  const detail = `its settings keep ${clientTitle(client)} from running the hooks`;
  if (step) return [hooks, fail(`${client}.enabled`, detail, `${step} from ${settingsPath(client)}`)];
  return client === 'codex' ? [hooks, await checkCodexTrust()] : [hooks];
}
