import { join } from 'node:path';
import * as z from 'zod/mini';
import { readJson } from '../../store/files.ts';
import type { ClientSetup } from '../setup.ts';

const PLUGIN_ID = 'mac-pressure@mac-pressure';
const STATUS_LINE_REFRESH_SECONDS = 10;

const withHooksOff = z.lazy(() => z.object({ disableAllHooks: z.literal(true) }));
const withOurPlugin = z.lazy(() => z.object({ enabledPlugins: z.object({ [PLUGIN_ID]: z.literal(true) }) }));
const installedPlugins = z.lazy(() =>
  z.object({
    plugins: z.object({ [PLUGIN_ID]: z.array(z.object({ installPath: z.optional(z.string()) })) }),
  }),
);

export const setup: ClientSetup = {
  settingsFile: 'settings.json',
  readsComments: false,
  readsByteOrderMark: true,
  findDisablingSetting: (settings) => (withHooksOff.safeParse(settings).success ? 'disableAllHooks' : undefined),
  plugin: {
    isEnabled: (settings) => withOurPlugin.safeParse(settings).success,
    findCopy: (folder) =>
      readJson(join(folder, 'plugins/installed_plugins.json'), installedPlugins)?.plugins[PLUGIN_ID][0]?.installPath,
    rootVariable: 'CLAUDE_PLUGIN_ROOT',
    installCommand: `claude plugin install ${PLUGIN_ID}`,
    uninstallCommand: `claude plugin uninstall ${PLUGIN_ID}`,
  },
  statusLine: {
    key: 'statusLine',
    settingFor: (command) => ({ type: 'command', command, refreshInterval: STATUS_LINE_REFRESH_SECONDS }),
  },
  trust: undefined,
};
