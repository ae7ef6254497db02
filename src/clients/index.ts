import { claude } from './claude/index.ts';
import type { Client } from './client.ts';
import { codex } from './codex/index.ts';
import { gemini } from './gemini/index.ts';

/** To add a client, write its folder and list it here. */
const SUPPORTED = [claude, codex, gemini];

export type ClientId = (typeof SUPPORTED)[number]['id'];

export const ALL_CLIENTS: Client<ClientId>[] = SUPPORTED;

export const CLIENT_IDS: ClientId[] = SUPPORTED.map(({ id }) => id);

export const CLIENTS = Object.fromEntries(SUPPORTED.map((one) => [one.id, one])) as Record<ClientId, Client<ClientId>>;

/** For an id from a snapshot or a verdict, which hold it as plain text. */
export const clientTitle = (id: string | undefined): string => SUPPORTED.find((one) => one.id === id)?.title ?? 'agent';

/** One element of the list under `hooks.<event>`, in the shape that all three clients share. */
export interface HookGroup {
  matcher?: string;
  hooks: { type: 'command'; command: string; timeout: number }[];
}

/**
 * The `hooks` object to put into a client's settings. `entry` is shell text that starts `hooks/mac-pressure-hook`,
 * already quoted. The ending keeps a missing or crashing entry from blocking anything.
 */
export function hookSettings(client: ClientId, entry: string): Record<string, HookGroup[]> {
  const { subscriptions, timeoutOf, alwaysNamesSession } = CLIENTS[client].hooks;
  const settings: Record<string, HookGroup[]> = {};
  for (const { event, matcher, match } of subscriptions) {
    const flags = [match && `--match ${match}`, !alwaysNamesSession && '--caller "$PPID"'].filter(Boolean);
    const command = [entry, `--client ${client} --event ${event}`, ...flags, '2>/dev/null || true'].join(' ');
    settings[event] ??= [];
    settings[event].push({
      ...(matcher && { matcher }),
      hooks: [{ type: 'command', command, timeout: timeoutOf(event) }],
    });
  }
  return settings;
}
