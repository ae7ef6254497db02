import type { HookGroup } from '../../clients/index.ts';
import { isMapping } from '../../store/yaml/tidy.ts';
import type { SettingsDraft } from './draft.ts';

export type HookSettings = Record<string, HookGroup[]>;

export interface Entry {
  event: string;
  groupIndex: number;
  hookIndex: number;
  /** Its group holds no hook of the user's. */
  isAlone: boolean;
  command: string;
}

/** Ours from any home, so that a moved home leaves no entries behind. A user's script that wraps ours is theirs. */
const OUR_COMMAND = /^(?:'(?:[^']|'\\''|'')*|[^\s']*)\/mac-pressure-hook'? --client /;

export const isOurCommand = (command: string): boolean => OUR_COMMAND.test(command);

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const fieldOf = (value: unknown, key: string): unknown => (isMapping(value) ? value[key] : undefined);

export function ourEntries(draft: SettingsDraft): Entry[] {
  const events = draft.get(['hooks']);
  return Object.entries(isMapping(events) ? events : {}).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group, groupIndex) =>
      listOf(fieldOf(group, 'hooks')).flatMap((hook, hookIndex, { length }) => {
        const command = String(fieldOf(hook, 'command'));
        return isOurCommand(command) ? [{ event, groupIndex, hookIndex, isAlone: length === 1, command }] : [];
      }),
    ),
  );
}

/** Clients that rewrite their settings may reorder keys, which is no change. */
const canonical = (group: unknown): string => JSON.stringify(group, ['matcher', 'hooks', 'type', 'command', 'timeout']);

/** Makes our entries those of `wanted`. Ones that exist keep their place, to which Codex ties its trust. */
export function syncHooks(draft: SettingsDraft, wanted: HookSettings): void {
  const existing = ourEntries(draft);
  const surplus = new Set(existing);
  for (const [event, groups] of Object.entries(wanted)) {
    const places = existing.filter((entry) => entry.event === event && entry.isAlone);
    for (const [index, group] of groups.entries()) {
      const place = places[index];
      if (!place) {
        draft.push(['hooks', event], group);
        continue;
      }
      surplus.delete(place);
      const path = ['hooks', event, place.groupIndex];
      if (canonical(draft.get(path)) !== canonical(group)) draft.set(path, group);
    }
  }
  // Last first, so that a removal moves none that is still to go.
  for (const { event, groupIndex, hookIndex } of [...surplus].reverse()) {
    const group = ['hooks', event, groupIndex];
    const isLast = listOf(draft.get([...group, 'hooks'])).length === 1;
    draft.remove(isLast ? group : [...group, 'hooks', hookIndex]);
  }
}
