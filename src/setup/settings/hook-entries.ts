// The entries under `hooks` in a client's settings: which we want, which are ours, and how to make the two agree.
import * as z from 'zod/mini';
import { eventNameOf, HOOK_TIMEOUT_SECONDS } from '../../clients/hooks.ts';
import { CLIENTS, type ClientId } from '../../clients/index.ts';
import type { SettingsDraft } from './draft.ts';

const hookGroup = z.object({
  matcher: z.optional(z.string()),
  hooks: z.array(z.object({ type: z.string(), command: z.string(), timeout: z.optional(z.number()) })),
});

/** A file whose hooks we wrote, as our plugin's is. */
export const hookManifest = z.object({ hooks: z.record(z.string(), z.array(hookGroup)) });

export type HookSettings = z.infer<typeof hookManifest>['hooks'];

// A user's settings may hold anything. What has another shape reads as empty, so that all else keeps its index.
const anyHook = z.catch(z.object({ command: z.string() }), { command: '' });
const anyGroup = z.catch(z.object({ hooks: z.array(anyHook) }), { hooks: [] });
const anyEvents = z.catch(z.record(z.string(), z.catch(z.array(anyGroup), [])), {});

/**
 * The `hooks` object to put into a client's settings. `entry` is shell text that starts `hooks/mac-pressure-hook`,
 * already quoted. The ending keeps a missing or crashing entry from blocking anything.
 */
export function hookSettings(client: ClientId, entry: string): HookSettings {
  const { subscriptions, timeoutOf } = CLIENTS[client].hooks;
  const settings: HookSettings = {};
  for (const { event, matcher, match } of subscriptions) {
    const name = eventNameOf(CLIENTS[client].hooks, event);
    const mayHold = event === 'PreToolUse' && match === 'shell';
    const seconds = HOOK_TIMEOUT_SECONDS[mayHold ? 'holding' : 'usual'];
    const flags = [match && `--match ${match}`, mayHold && `--timeout ${seconds}`, '--caller "$PPID"'].filter(Boolean);
    const command = [entry, `--client ${client} --event ${name}`, ...flags, '2>/dev/null || true'].join(' ');
    settings[name] ??= [];
    settings[name].push({
      ...(matcher && { matcher }),
      hooks: [{ type: 'command', command, timeout: timeoutOf(seconds, event) }],
    });
  }
  return settings;
}

interface Entry {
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

export function ourEntries(draft: SettingsDraft, isOurs = isOurCommand): Entry[] {
  const entries = Object.entries(anyEvents.parse(draft.get(['hooks']))).flatMap(([event, groups]) =>
    groups.flatMap(({ hooks }, groupIndex) =>
      hooks.map(({ command }, hookIndex) => ({ event, groupIndex, hookIndex, isAlone: hooks.length === 1, command })),
    ),
  );
  return entries.filter(({ command }) => isOurs(command));
}

/** Clients that rewrite their settings may reorder keys, which is no change. */
const canonical = (group: unknown): string => JSON.stringify(group, ['matcher', 'hooks', 'type', 'command', 'timeout']);

/** Makes our entries those of `wanted`. Ones that exist keep their place, to which a client may tie its trust. */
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
    const isLast = anyGroup.parse(draft.get(group)).hooks.length === 1;
    draft.remove(isLast ? group : [...group, 'hooks', hookIndex]);
  }
}
