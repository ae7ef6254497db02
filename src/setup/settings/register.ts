import { type ClientId, clientTitle } from '../../clients/index.ts';
import type { Home } from '../../store/home.ts';
import { CODEX_TRUST_STEP } from '../advice.ts';
import type { Change, Plan } from '../change.ts';
import { launcherWord, openSettings, settingsPath, unreadablePart, wantedHooks } from './client-settings.ts';
import type { SettingsDraft } from './draft.ts';
import { type HookSettings, ourEntries, syncHooks } from './hook-entries.ts';

const STATUS_LINE_REFRESH_SECONDS = 10;
const STATUS_LINE_ENDING = 'statusline 2>/dev/null || true';

export const PLUGIN_ID = 'mac-pressure@mac-pressure';

export const hasOurPlugin = (draft: SettingsDraft): boolean => draft.get(['enabledPlugins', PLUGIN_ID]) === true;

function hasOurStatusLine(draft: SettingsDraft): boolean {
  const [, program = '', rest] = /^('.*'|\S+) (.*)$/s.exec(String(draft.get(['statusLine', 'command']))) ?? [];
  return rest === STATUS_LINE_ENDING && /\/bin\/mac-pressure'?$/.test(program);
}

const describeHooks = (hooks: HookSettings): string[] =>
  Object.entries(hooks).flatMap(([event, groups]) =>
    groups.map(({ matcher, hooks }) => `+ ${event}${matcher ? ` [${matcher}]` : ''}: ${hooks[0]?.command}`),
  );

/** Claude Code has one slot, and the user's own line keeps it. */
function addStatusLine(home: Home, draft: SettingsDraft): { details: string[]; notes: string[] } {
  const command = `${launcherWord(home)} ${STATUS_LINE_ENDING}`;
  if (draft.get(['statusLine', 'command']) === command) return { details: [], notes: [] };
  if (draft.get(['statusLine']) !== undefined && !hasOurStatusLine(draft)) {
    return { details: [], notes: ['Your own status line was kept. Call `mac-pressure statusline` from its script.'] };
  }
  draft.set(['statusLine'], { type: 'command', command, refreshInterval: STATUS_LINE_REFRESH_SECONDS });
  return { details: [`+ statusLine: ${command}`], notes: [] };
}

export function planRegistration(home: Home, client: ClientId, wantsStatusLine = false): Plan {
  const path = settingsPath(client);
  const { draft, plan } = openSettings(home, path);
  const usesPlugin = client === 'claude' && hasOurPlugin(draft);
  const hooks = usesPlugin ? {} : wantedHooks(home, client);
  syncHooks(draft, hooks);
  const hookDetails = draft.isChanged() ? describeHooks(hooks) : [];
  const statusLine = client === 'claude' && wantsStatusLine ? addStatusLine(home, draft) : { details: [], notes: [] };

  const summary = `${usesPlugin ? 'leave the hooks to our plugin' : `register with ${clientTitle(client)}`} in ${path}`;
  const changes = plan(summary, { details: [...hookDetails, ...statusLine.details] });
  const { notes } = statusLine;
  const unreadable = unreadablePart(client);
  if (unreadable) notes.push(`${clientTitle(client)} cannot read ${path} until you remove ${unreadable}.`);
  if (client === 'codex' && changes.length > 0) {
    notes.push(`Codex runs no new or changed hook until you trust it: ${CODEX_TRUST_STEP}.`);
  }
  return { changes, notes };
}

export function planUnregistration(home: Home, path: string): Change[] {
  const { draft, plan } = openSettings(home, path);
  const details = ourEntries(draft).map(({ event, command }) => `- ${event}: ${command}`);
  if (hasOurStatusLine(draft)) {
    details.push('- statusLine');
    draft.remove(['statusLine']);
  }
  syncHooks(draft, {});
  return details.length > 0 ? plan(`remove our entries from ${path}`, { details, isUndone: true }) : [];
}
