import { eventsOf, HOOK_TIMEOUT_SECONDS, type HookEvent } from '../clients/hooks.ts';
import { CLIENT_IDS, CLIENTS, type ClientId } from '../clients/index.ts';
import { printable } from '../core/safe-text.ts';

export interface HookFlags {
  client: ClientId;
  /** The client's own name for the event. */
  eventName: string;
  event: HookEvent;
  /** What the registration's matcher selects. */
  match?: string;
  /** The client's PID. It also tells sessions apart where the environment names none. */
  caller?: string;
  /** The lights and their change counts as the shell entry read them, to be given back in a quiet note. */
  seen?: string;
  /** The seconds after which the client gives the hook up. */
  timeoutSeconds: number;
}

/** As commander gives them: a flag without a value is `true`. */
export type HookOptions = Partial<Record<'client' | 'event' | 'match' | 'caller' | 'seen' | 'timeout', string | true>>;

const textOf = (option: string | true | undefined): string | undefined => (option === true ? undefined : option);

/** Throws what to tell the person. */
export function checkHookFlags(options: HookOptions): HookFlags {
  const client = CLIENT_IDS.find((name) => name === options.client);
  if (!client) throw new Error(`--client must be one of ${CLIENT_IDS.join(', ')}`);
  const events = eventsOf(CLIENTS[client].hooks);
  const eventName = textOf(options.event) ?? '';
  const event = events.get(eventName);
  if (!event) throw new Error(`--event is '${printable(eventName, 40)}'; use one of ${[...events.keys()].join(', ')}`);
  const [match, caller, seen] = [options.match, options.caller, options.seen].map(textOf);
  const timeoutSeconds = Number(textOf(options.timeout)) || HOOK_TIMEOUT_SECONDS.usual;
  return { client, eventName, event, match, caller, seen, timeoutSeconds };
}
