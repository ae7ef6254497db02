// Plans adding our hooks, status line and rules to a client's settings, and taking them out again.

import { ALL_CLIENTS, CLIENT_IDS, CLIENTS, type ClientId, clientTitle } from '../../clients/index.ts';
import { END_COMMAND } from '../../clients/permissions.ts';
import type { StatusLine } from '../../clients/setup.ts';
import { eitherOf } from '../../core/lists.ts';
import type { Home } from '../../store/home.ts';
import type { Change, Plan } from '../plan.ts';
import { launcherWord, openSettings, settingsPath, unreadablePart, wantedHooks } from './client-settings.ts';
import type { SettingsDraft } from './draft.ts';
import { addListedRules, planRuleFile, removeListedRules } from './fix-rules.ts';
import { type HookSettings, ourEntries, syncHooks } from './hook-entries.ts';

const STATUS_LINE_ENDING = 'statusline 2>/dev/null || true';

export const CLIENTS_WITH_STATUS_LINE = CLIENT_IDS.filter((client) => CLIENTS[client].setup.statusLine);
export const STATUS_LINE_TITLES = eitherOf(CLIENTS_WITH_STATUS_LINE.map(clientTitle));

function hasOurStatusLine(draft: SettingsDraft, { key }: StatusLine): boolean {
  const [, program = '', rest] = /^('.*'|\S+) (.*)$/s.exec(String(draft.get([key, 'command']))) ?? [];
  return rest === STATUS_LINE_ENDING && /\/bin\/mac-pressure'?$/.test(program);
}

const describeHooks = (hooks: HookSettings): string[] =>
  Object.entries(hooks).flatMap(([event, groups]) =>
    groups.map(({ matcher, hooks }) => `+ ${event}${matcher ? ` [${matcher}]` : ''}: ${hooks[0]?.command}`),
  );

/** A client has only one status line, so the user's own is kept. */
function addStatusLine(home: Home, draft: SettingsDraft, statusLine: StatusLine): { detail?: string; note?: string } {
  const { key } = statusLine;
  const command = `${launcherWord(home)} ${STATUS_LINE_ENDING}`;
  if (draft.get([key, 'command']) === command) return {};
  if (draft.get([key]) !== undefined && !hasOurStatusLine(draft, statusLine)) {
    return { note: 'Your own status line was kept. Call `mac-pressure statusline` from its script.' };
  }
  draft.set([key], statusLine.settingFor(command));
  return { detail: `+ ${key}: ${command}` };
}

export interface Extras {
  statusline?: boolean;
  allowFixes?: boolean;
}

export function planRegistration(home: Home, client: ClientId, extras: Extras = {}): Plan {
  const { title, setup } = CLIENTS[client];
  const path = settingsPath(client);
  const { draft, plan } = openSettings(home, path);
  const usesPlugin = setup.plugin?.isEnabled(draft.get([]));
  const hooks = usesPlugin ? {} : wantedHooks(home, client);
  syncHooks(draft, hooks);
  const details = draft.isChanged() ? describeHooks(hooks) : [];
  const statusLine = extras.statusline && setup.statusLine ? addStatusLine(home, draft, setup.statusLine) : {};
  if (statusLine.detail) details.push(statusLine.detail);
  const rules = extras.allowFixes ? addListedRules(draft, client) : [];
  details.push(...rules);

  const hooksStep = usesPlugin ? 'leave the hooks to our plugin' : `register with ${title}`;
  const summary = `${hooksStep}${rules.length > 0 ? ` and allow ${END_COMMAND}` : ''} in ${path}`;
  const changes = plan(summary, { details });
  const unreadable = unreadablePart(client);
  const notes = [
    statusLine.note,
    unreadable && `${title} cannot read ${path} until you remove ${unreadable}.`,
    changes.length > 0 &&
      setup.trust &&
      `${title} runs no new or changed hook until you trust it: ${setup.trust.step}.`,
  ];
  const ruleFile = extras.allowFixes ? planRuleFile(home, client) : [];
  return { changes: [...changes, ...ruleFile], notes: notes.filter((note) => typeof note === 'string') };
}

/** A receipt does not say which client a file is for, so every client's status line is looked for. */
export function planUnregistration(home: Home, path: string): Change[] {
  const { draft, plan } = openSettings(home, path);
  const details = ourEntries(draft).map(({ event, command }) => `- ${event}: ${command}`);
  for (const { statusLine } of ALL_CLIENTS.map(({ setup }) => setup)) {
    if (!statusLine || !hasOurStatusLine(draft, statusLine)) continue;
    details.push(`- ${statusLine.key}`);
    draft.remove([statusLine.key]);
  }
  details.push(...removeListedRules(draft));
  syncHooks(draft, {});
  return details.length > 0 ? plan(`remove our entries from ${path}`, { details, isUndone: true }) : [];
}
