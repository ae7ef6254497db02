import type { HookEvent } from '../clients/hooks.ts';
import { CLIENT_IDS, CLIENTS, type ClientId } from '../clients/index.ts';
import { printable } from '../core/safe-text.ts';

export interface HookFlags {
  client: ClientId;
  /** The client's own name for the event. */
  eventName: string;
  event: HookEvent;
  /** What the registration's matcher selects. */
  match?: string;
  /** The client's PID, for a client that does not name its session in the environment. */
  caller?: string;
  /** The light files as the shell entry read them. */
  seen?: string;
}

/** Parsed by hand, since a parser library would cost a good part of the hook's time. Throws what to tell the person. */
export function parseHookFlags(args: string[]): HookFlags {
  const words = args.flatMap((word) => /^(--\w+)=(.*)/s.exec(word)?.slice(1) ?? word);
  const flagValue = (name: string): string | undefined =>
    words.includes(name) ? words[words.indexOf(name) + 1] : undefined;

  const client = CLIENT_IDS.find((name) => name === flagValue('--client'));
  if (!client) throw new Error(`--client must be one of ${CLIENT_IDS.join(', ')}`);
  const { events } = CLIENTS[client].hooks;
  const eventName = flagValue('--event') ?? '';
  const event = Object.hasOwn(events, eventName) ? events[eventName] : undefined;
  if (!event) throw new Error(`--event is '${printable(eventName, 40)}'; use one of ${Object.keys(events).join(', ')}`);
  return {
    client,
    eventName,
    event,
    match: flagValue('--match'),
    caller: flagValue('--caller'),
    seen: flagValue('--seen'),
  };
}
